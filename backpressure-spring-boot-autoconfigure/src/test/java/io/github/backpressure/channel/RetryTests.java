package io.github.backpressure.channel;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.Freshness;
import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.ShutdownMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.channel.TestChannels.await;
import static io.github.backpressure.channel.TestChannels.outcomeOf;
import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class RetryTests {

	@RegisterExtension
	final TestChannels rig = new TestChannels();

	private String failAOnce(Update item, Attempt attempt) throws InterruptedException {
		this.rig.held(item, attempt);
		if (item.text().equals("A") && attempt.number() == 1) {
			throw new IllegalStateException("once");
		}
		return item.text();
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void retryKeepsItsSlotAndGoesWhereThePolicySays(boolean first) {
		Channel<Update, String> channel = this.rig.builder(3, Overflow.REJECT)
			.retry((item, error, attempt) -> first ? Retry.first(Duration.ZERO) : Retry.last(Duration.ZERO))
			.build(this::failAOnce);
		Stream.of("A", "B", "C").map(Update::of).forEach(channel::send);
		this.rig.release();
		channel.close();
		assertThat(String.join("", this.rig.started)).isEqualTo(first ? "AABC" : "ABCA");
		QueueSnapshot snapshot = channel.queue().snapshot();
		assertThat(snapshot.submitted()).isEqualTo(3).isEqualTo(snapshot.count(Outcome.COMPLETED));
		assertThat(snapshot.channel()).isEqualTo(new ChannelSnapshot(Freshness.KEEP_ALL, 1, 0));
	}

	@Test
	void delayHoldsUpItsKeyAndNothingElse() {
		Channel<Update, String> channel = this.rig.builder()
			.serializeBy(Update::key)
			.retry((item, error, attempt) -> Retry.first(Duration.ofHours(1)))
			.build(this::failAOnce);
		this.rig.release();
		Receipt<Update, String> failing = channel.send(Update.of("A"));
		Receipt<Update, String> behind = channel.send(Update.of("A", "behind"));
		await(channel.send(Update.of("B")));
		assertThat(this.rig.started).containsExactly("A", "B");
		assertThat(failing.cancel()).isTrue();
		assertThat(await(failing).attempts()).isOne();
		assertThat(outcomeOf(behind)).isEqualTo(Outcome.COMPLETED);
	}

	@Test
	void drainWaitsForARetry() {
		Channel<Update, String> channel = this.rig.builder()
			.retry((item, error, attempt) -> Retry.last(Duration.ofMillis(50)))
			.build(this::failAOnce);
		this.rig.release();
		channel.send(Update.of("A"));
		channel.close();
		assertThat(this.rig.completions).singleElement().satisfies((done) -> {
			assertThat(done.attempts()).isEqualTo(2);
			assertThat(done.waited()).isGreaterThanOrEqualTo(Duration.ofMillis(50));
		});
	}

	@Test
	void cancellingShutdownStartsNoRetry() throws Exception {
		Channel<Update, String> channel = this.rig.builder()
			.transport((settings) -> settings.shutdownMode(ShutdownMode.CANCEL))
			.retry((item, error, attempt) -> Retry.first(Duration.ZERO))
			.build(this::failAOnce);
		channel.send(Update.of("A"));
		this.rig.awaitStarted("A");
		Receipt<Update, String> queued = channel.send(Update.of("B"));
		CompletableFuture<Void> closing = CompletableFuture.runAsync(channel::close);
		await(queued);
		this.rig.release();
		closing.get(30, TimeUnit.SECONDS);
		assertThat(this.rig.endings()).containsExactly("B cancelled", "A cancelled");
	}

	@Test
	void deadlineEndsTheWaitForARetry() {
		Channel<Update, String> channel = this.rig.builder()
			.retry((item, error, attempt) -> Retry.last(Duration.ofHours(1)))
			.build(this::failAOnce);
		this.rig.release();
		Receipt<Update, String> receipt = channel.send(Update.of("A"));
		this.rig.awaitStarted("A");
		eventually(() -> assertThat(channel.queue().snapshot().queued()).isOne());
		channel.queue().reconfigure((settings) -> settings.deadline(Duration.ofMillis(20)));
		assertThat(outcomeOf(receipt)).isEqualTo(Outcome.EXPIRED);
	}

	@Test
	void policyThatThrowsFailsTheItemWithBothErrors() {
		Channel<Update, String> channel = this.rig.builder().retry((item, error, attempt) -> {
			throw new IllegalArgumentException("policy");
		}).build(this::failAOnce);
		this.rig.release();
		assertThat(await(channel.send(Update.of("A"))).outcome()).isInstanceOfSatisfying(Ending.Failed.class,
				(failed) -> assertThat(failed.error()).hasMessage("once")
					.hasSuppressedException(new IllegalArgumentException("policy")));
	}

}
