package io.github.backpressure.channel;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.Freshness;
import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.dispatch.JointShutdown;
import io.github.backpressure.executor.BackpressureExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.channel.TestChannels.await;
import static io.github.backpressure.channel.TestChannels.outcomeOf;
import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

/** Capacity, completions and shutdown. */
class TransportTests {

	@RegisterExtension
	final TestChannels rig = new TestChannels();

	@Test
	void anAbortWaitsForSlowCallbacksBeyondItsGraceForTasks() {
		AtomicInteger ended = new AtomicInteger();
		Channel<String, String> channel = new Channels().named("slow", String.class, String.class)
			.transport((settings) -> settings.shutdownMode(ShutdownMode.ABORT).shutdownTimeout(Duration.ofMinutes(1)))
			.onCompletion((completion) -> {
				LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
				ended.incrementAndGet();
			})
			.build((item, attempt) -> item);
		channel.queue().pause();
		for (int i = 0; i < 300; i++) {
			channel.send("item");
		}
		channel.close();
		assertThat(ended).hasValue(300);
	}

	@Test
	void fullDroppedAndClosedAreDifferentResults() {
		Channel<Update, String> channel = this.rig.builder(1, Overflow.REJECT).build(this.rig::held);
		assertThat(channel.send(Update.of("a")).orThrow().status()).isEqualTo(SendStatus.QUEUED);
		Receipt<Update, String> full = channel.send(Update.of("b"));
		channel.queue().reconfigure((settings) -> settings.overflow(Overflow.DROP_NEWEST));
		Receipt<Update, String> dropped = channel.send(Update.of("c"));
		this.rig.release();
		channel.close();
		Receipt<Update, String> closed = channel.send(Update.of("d"));
		assertThat(List.of(full, dropped, closed)).extracting(Receipt::status)
			.containsExactly(SendStatus.FULL, SendStatus.DROPPED, SendStatus.CLOSED);
		assertThat(List.of(full, dropped, closed)).extracting((receipt) -> reasonOf(receipt::orThrow))
			.containsExactly(RefusalReason.FULL, RefusalReason.DROPPED, RefusalReason.CLOSED);
		assertThat(this.rig.endings()).containsExactly("b rejected", "c dropped", "a completed", "d rejected");
	}

	@Test
	void sendWaitsForRoomAndTrySendDoesNot() throws Exception {
		Channel<Update, String> channel = this.rig.builder(1, Overflow.BLOCK)
			.transport((settings) -> settings.blockTimeout(Duration.ofMinutes(1)))
			.build(this.rig::held);
		channel.send(Update.of("a"));
		assertThat(channel.trySend(Update.of("b")).status()).isEqualTo(SendStatus.FULL);
		CompletableFuture<Receipt<Update, String>> blocked = CompletableFuture
			.supplyAsync(() -> channel.send(Update.of("c")));
		eventually(() -> assertThat(channel.queue().snapshot().blockedNow()).isOne());
		this.rig.release();
		assertThat(outcomeOf(blocked.get(30, TimeUnit.SECONDS))).isEqualTo(Outcome.COMPLETED);
		assertThat(channel.queue().snapshot().blocked()).isOne();
	}

	@Test
	void workerSurvivesACallbackThatThrows() {
		Channel<Update, String> channel = this.rig.bare().serializeBy(Update::key).onCompletion((done) -> {
			throw new AssertionError("callback");
		}).build((item, attempt) -> Thread.currentThread().getName());
		channel.queue().pause();
		List<Receipt<Update, String>> receipts = List.of(channel.send(Update.of("K")), channel.send(Update.of("K")));
		channel.queue().resume();
		assertThat(receipts)
			.allSatisfy((receipt) -> assertThat(await(receipt).result()).contains(channel.queue().name() + "-1"));
		assertThat(channel.queue().snapshot().channel()).isEqualTo(new ChannelSnapshot(Freshness.KEEP_ALL, 0, 2));
	}

	@Test
	void givingUpOnTheFutureLeavesTheItemAlone() {
		Channel<Update, String> channel = this.rig.builder().build(this.rig::held);
		channel.queue().pause();
		Receipt<Update, String> receipt = channel.send(Update.of("a"));
		receipt.completion().cancel(true);
		this.rig.release();
		channel.queue().resume();
		assertThat(outcomeOf(receipt)).isEqualTo(Outcome.COMPLETED);
	}

	@Test
	void abortReportsEveryUnfinishedItemBeforeItReturns() {
		Channel<Update, String> channel = this.rig.builder()
			.transport((settings) -> settings.shutdownMode(ShutdownMode.ABORT))
			.coalesceBy(Update::key, Update::merge)
			.build(this.rig::held);
		channel.send(Update.at("A", 1));
		this.rig.awaitStarted("A1");
		List.of(Update.at("A", 2), Update.at("A", 3), Update.at("B", 1)).forEach(channel::send);
		channel.close();
		assertThat(this.rig.endings()).containsExactlyInAnyOrder("A3 coalesced", "A1 aborted", "A2+A3 aborted",
				"B1 aborted");
	}

	@Test
	void drainingChannelTakesFollowUpWorkButMergesNothingFromOutside() throws Exception {
		Channel<Update, String> channel = this.rig.builder()
			.coalesceBy(Update::key, Update::merge)
			.build(this.rig::held);
		BackpressureExecutor executor = BackpressureExecutor.builder("upstream").build();
		channel.send(Update.at("A", 1));
		this.rig.awaitStarted("A1");
		channel.send(Update.at("A", 2));
		CompletableFuture<Void> proceed = new CompletableFuture<>();
		Future<SendStatus> followUp = executor.submit(() -> {
			proceed.join();
			return channel.send(Update.at("A", 3)).status();
		});
		CompletableFuture<?> closing = CompletableFuture
			.supplyAsync(() -> JointShutdown.run(List.of(channel.queue(), executor.queue())));
		eventually(() -> assertThat(channel.send(Update.of("A")).status()).isEqualTo(SendStatus.CLOSED));
		proceed.complete(null);
		assertThat(followUp.get(30, TimeUnit.SECONDS)).isEqualTo(SendStatus.COALESCED);
		this.rig.release();
		closing.get(30, TimeUnit.SECONDS);
		assertThat(this.rig.endings()).endsWith("A1 completed", "A2+A3 completed");
	}

	@Test
	void itemsPassTheGate() {
		Channel<Update, String> channel = this.rig.builder()
			.settings(QueueSettings.resourceConstraining().build())
			.build(this.rig::held);
		this.rig.release();
		await(channel.send(Update.of("a")));
		assertThat(Objects.requireNonNull(channel.queue().snapshot().admission()).kinds())
			.containsKey(Update.class.getName());
	}

}
