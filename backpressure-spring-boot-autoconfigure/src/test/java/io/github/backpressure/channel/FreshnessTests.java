package io.github.backpressure.channel;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.channel.TestChannels.await;
import static io.github.backpressure.channel.TestChannels.outcomeOf;
import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class FreshnessTests {

	@RegisterExtension
	final TestChannels rig = new TestChannels();

	private final List<Attempt> attempts = new CopyOnWriteArrayList<>();

	private String watched(Update item, Attempt attempt) throws InterruptedException {
		this.attempts.add(attempt);
		return this.rig.held(item, attempt);
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void newerRevisionStopsTheRunningOneOnlyInLatestStateMode(boolean latest) {
		ChannelBuilder<Update, String> builder = this.rig.builder().revision(Update::revision);
		Channel<Update, String> channel = (latest ? builder.latestState() : builder.keepAll()).build(this::watched);
		Receipt<Update, String> seventh = channel.send(Update.at("r", 7));
		this.rig.awaitStarted("r7");
		assertThat(this.attempts.get(0).isCancelled()).isFalse();
		channel.send(Update.at("r", 8));
		assertThat(this.attempts.get(0).isCancelled()).isEqualTo(latest);
		this.rig.release();
		channel.close();
		assertThat(this.rig.endings()).containsExactly(latest ? "r7 stale" : "r7 completed", "r8 completed");
		assertThat(await(seventh).result().isPresent()).isEqualTo(!latest);
	}

	@Test
	void publishingFreesTheSlotsOfOlderItemsAtOnce() {
		Channel<Update, String> channel = this.rig.builder()
			.serializeBy(Update::key)
			.revision(Update::revision)
			.latestState()
			.build(this::watched);
		channel.queue().pause();
		List.of(Update.at("A", 1), Update.at("A", 1), Update.at("B", 2), Update.at("C", 3)).forEach(channel::send);
		assertThat(this.rig.endings()).as("a send overtakes only its own key").isEmpty();
		channel.publish(3);
		assertThat(this.rig.endings()).containsExactlyInAnyOrder("A1 stale", "A1 stale", "B2 stale");
		assertThat(channel.queue().snapshot().queued()).isOne();
		assertThat(channel.send(Update.at("D", 2)).status()).isEqualTo(SendStatus.STALE);
	}

	@Test
	void olderResultThatIsBeingAppliedCannotOverwriteANewerOne() throws Exception {
		CompletableFuture<Void> applying = new CompletableFuture<>();
		CompletableFuture<Void> proceed = new CompletableFuture<>();
		CompletableFuture<Thread> newer = new CompletableFuture<>();
		List<Long> applied = new CopyOnWriteArrayList<>();
		Channel<Update, String> channel = this.rig.bare()
			.transport((settings) -> settings.maxConcurrency(2))
			.revision(Update::revision)
			.latestState()
			.onCompletion((done) -> {
				if (applying.complete(null)) {
					proceed.join();
				}
				applied.add(done.revision());
			})
			.build((item, attempt) -> (item.revision() == 8 && newer.complete(Thread.currentThread())) ? "new" : "old");
		channel.send(Update.at("r", 7));
		applying.get(30, TimeUnit.SECONDS);
		channel.send(Update.at("r", 8));
		Thread thread = newer.get(30, TimeUnit.SECONDS);
		eventually(() -> assertThat(thread.getState()).isNotEqualTo(Thread.State.RUNNABLE));
		proceed.complete(null);
		channel.close();
		assertThat(applied).containsExactly(7L, 8L);
	}

	@Test
	void itemOvertakenWhileItsRetryIsDecidedDoesNotHoldUpItsKey() {
		CompletableFuture<Void> deciding = new CompletableFuture<>();
		CompletableFuture<Retry> decision = new CompletableFuture<>();
		Channel<Update, String> channel = this.rig.builder()
			.serializeBy(Update::key)
			.revision(Update::revision)
			.latestState()
			.retry((item, error, attempt) -> deciding.complete(null) ? decision.join() : Retry.never())
			.build((item, attempt) -> {
				throw new IllegalStateException("always");
			});
		channel.send(Update.at("A", 1));
		deciding.orTimeout(30, TimeUnit.SECONDS).join();
		Receipt<Update, String> newer = channel.send(Update.at("A", 2));
		decision.complete(Retry.first(Duration.ofHours(1)));
		await(newer);
		assertThat(this.rig.endings()).containsExactly("A1 stale", "A2 failed");
	}

	@Test
	void applicationsRuleIsAskedBeforeAndAfterRunning() {
		AtomicLong head = new AtomicLong();
		Channel<Update, String> channel = this.rig.builder()
			.staleWhen((item) -> item.revision() < head.get())
			.build(this::watched);
		List.of(Update.at("A", 1), Update.at("B", 1), Update.at("C", 2)).forEach(channel::send);
		this.rig.awaitStarted("A1");
		head.set(2);
		this.rig.release();
		channel.close();
		assertThat(this.rig.endings()).containsExactly("A1 stale", "B1 stale", "C2 completed");
		assertThat(this.rig.completions).extracting(Completion::attempts).containsExactly(1, 0, 1);
	}

	@Test
	void runningItemIsStoppedOnlyByOneThatCoversIt() {
		Channel<Update, String> channel = this.rig.builder()
			.coalesceBy(Update::key, Update::merge)
			.cancelRunningWhen((running, newer) -> newer.effects().containsAll(running.effects()))
			.build(this::watched);
		channel.send(Update.of("K", "x"));
		this.rig.awaitStarted("x");
		channel.send(Update.of("K", "y"));
		assertThat(this.attempts.get(0).isCancelled()).isFalse();
		channel.send(Update.of("K", "x"));
		assertThat(this.attempts.get(0).isCancelled()).isTrue();
		this.rig.release();
		channel.close();
		assertThat(this.rig.endings()).containsExactly("x coalesced", "x stale", "y+x completed");
	}

	@Test
	void ruleThatThrowsFailsItsItemWithoutARetry() {
		Channel<Update, String> channel = this.rig.builder().staleWhen((item) -> {
			throw new IllegalStateException("rule");
		}).retry((item, error, attempt) -> Retry.first(Duration.ZERO)).build(this::watched);
		assertThat(outcomeOf(channel.send(Update.of("A")))).isEqualTo(Outcome.FAILED);
		assertThat(this.rig.started).isEmpty();
	}

	@Test
	void aFreshItemIsNoCopyOfOneThatARuleFindsStale() {
		AtomicLong newest = new AtomicLong(1);
		Channel<Update, String> channel = this.rig.builder()
			.deduplicateBy(Update::key)
			.staleWhen((item) -> item.revision() < newest.get())
			.build((item, attempt) -> item.text());
		channel.queue().pause();
		channel.send(Update.at("a", 1));
		assertThat(channel.send(Update.at("a", 1)).status()).isEqualTo(SendStatus.DUPLICATE);
		newest.set(2);
		Receipt<Update, String> fresh = channel.send(Update.at("a", 2));
		channel.queue().resume();
		TestChannels.await(fresh);
		assertThat(this.rig.endings()).containsExactly("a1 duplicate", "a1 stale", "a2 completed");
	}

}
