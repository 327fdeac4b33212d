package io.github.backpressure.docs;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.backpressure.Overflow;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.channel.Completion;
import io.github.backpressure.channel.Delivery;
import io.github.backpressure.channel.Receiver;
import io.github.backpressure.channel.Retry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

/** The examples of {@code docs/channels.md}. */
class ChannelExamplesTests {

	@RegisterExtension
	final TestApplication application = new TestApplication();

	@Test
	void refreshesOfARegionAreMergedAndApplied() {
		RouteService routes = new RouteService();
		this.application.with("channels.refresh.capacity=64")
			.withBean(RouteService.class, () -> routes)
			.withUserConfiguration(RefreshConfiguration.class)
			.withBean(Sender.class)
			.run((context) -> {
				Channel<Refresh, Routes> channel = context.getBean(Sender.class).channel();
				channel.queue().pause();
				channel.send(new Refresh("north", 7, Set.of("a")));
				channel.send(new Refresh("north", 8, Set.of("b")));
				channel.send(new Refresh("south", 6, Set.of("c")));
			});
		assertThat(routes.applied).containsExactly(new Routes(Set.of("a", "b")));
	}

	@Test
	void paymentsAreBookedFromPlainJava() {
		Ledger ledger = new Ledger();
		Payment payment = new Payment("p-1", "alice", 5);
		try (Channel<Payment, Long> payments = new Channels().named("payments", Payment.class)
			.transport((settings) -> settings.capacity(1000).maxConcurrency(8).overflow(Overflow.BLOCK))
			.serializeBy(Payment::account)
			.deduplicateBy(Payment::id)
			.retry((item, error, attempt) -> (attempt < 5) ? Retry.last(ofMillis(100L << attempt)) : Retry.never())
			.build((item, attempt) -> ledger.book(item))) {
			payments.send(payment).orThrow();
		}
		assertThat(ledger.booked).containsExactly(payment);
	}

	@Test
	void ownerPullsBatches() throws InterruptedException {
		Ledger ledger = new Ledger();
		Receiver<Payment, Object> receiver = new Channels().named("bookings", Payment.class).buildReceiver();
		receiver.send(new Payment("p-1", "alice", 5));
		receiver.send(new Payment("p-2", "bob", 7));
		CompletableFuture<Void> closing = CompletableFuture.runAsync(receiver::close);
		while (!receiver.isFinished()) {
			receiver.receiveBatch(100, Duration.ofSeconds(1),
					(batch) -> ledger.bookAll(batch.stream().map(Delivery::item).toList()));
		}
		closing.join();
		assertThat(ledger.booked).hasSize(2);
	}

	@Configuration(proxyBeanMethods = false)
	static class RefreshConfiguration {

		@Bean
		Channel<Refresh, Routes> refreshChannel(Channels channels, RouteService routes) {
			return channels.named("refresh", Refresh.class)
				.coalesceBy(Refresh::region, Refresh::merge)
				.revision(Refresh::block)
				.staleWhen((refresh) -> refresh.block() < routes.head())
				.cancelRunningWhen((running, newer) -> newer.covers(running))
				.retry((item, error, attempt) -> (attempt < 3) ? Retry.first(ofMillis(50)) : Retry.never())
				.onCompletion(routes::apply)
				.build((item, attempt) -> routes.compute(item, attempt::isCancelled));
		}

	}

	record Sender(Channel<Refresh, Routes> channel) {
	}

	record Refresh(String region, long block, Set<String> roads) {

		Refresh merge(Refresh newer) {
			return new Refresh(this.region, Math.max(this.block, newer.block),
					Stream.concat(this.roads.stream(), newer.roads.stream()).collect(Collectors.toSet()));
		}

		boolean covers(Refresh older) {
			return this.roads.containsAll(older.roads);
		}

	}

	record Routes(Set<String> roads) {
	}

	static class RouteService {

		final List<Routes> applied = new CopyOnWriteArrayList<>();

		long head() {
			return 8;
		}

		Routes compute(Refresh refresh, BooleanSupplier cancelled) {
			return new Routes(refresh.roads()
				.stream()
				.takeWhile((road) -> !cancelled.getAsBoolean())
				.collect(Collectors.toSet()));
		}

		void apply(Completion<Refresh, Routes> completion) {
			completion.result().ifPresent(this.applied::add);
		}

	}

	record Payment(String id, String account, long cents) {
	}

	static class Ledger {

		final List<Payment> booked = new CopyOnWriteArrayList<>();

		long book(Payment payment) {
			this.booked.add(payment);
			return payment.cents();
		}

		void bookAll(List<Payment> payments) {
			this.booked.addAll(payments);
		}

	}

}
