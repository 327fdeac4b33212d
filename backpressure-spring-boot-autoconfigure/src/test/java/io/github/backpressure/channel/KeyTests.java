package io.github.backpressure.channel;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.channel.TestChannels.await;
import static io.github.backpressure.channel.TestChannels.outcomeOf;
import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/** Coalescing, deduplicating and serialising. */
class KeyTests {

	@RegisterExtension
	final TestChannels rig = new TestChannels();

	@Test
	void updatesForARunningKeyMergeIntoOneLaterRun() {
		Channel<Update, String> channel = this.rig.builder()
			.transport((settings) -> settings.maxConcurrency(4))
			.coalesceBy(Update::key, Update::merge)
			.build(this.rig::held);
		channel.send(Update.of("K", "1"));
		this.rig.awaitStarted("1");
		Receipt<Update, String> second = channel.send(Update.of("K", "2"));
		Receipt<Update, String> third = channel.send(Update.of("K", "3"));
		channel.send(Update.of("other"));
		this.rig.awaitStarted("1", "other");
		assertThat(channel.queue().snapshot().queued()).isOne();
		assertThat(third.status()).isEqualTo(SendStatus.COALESCED);
		assertThat(await(third).outcome()).isEqualTo(new Ending.Coalesced<>(second));
		this.rig.release();
		assertThat(await(second).result()).contains("2+3");
		assertThat(this.rig.started).containsExactly("1", "other", "2+3");
	}

	@Test
	void mergedItemKeepsItsPlaceAndNeedsNoSlot() {
		Channel<Update, String> channel = this.rig.builder(3, Overflow.REJECT)
			.coalesceBy(Update::key, Update::merge)
			.revision(Update::revision)
			.build(this.rig::held);
		channel.send(Update.at("A", 1));
		this.rig.awaitStarted("A1");
		Receipt<Update, String> merged = channel.send(Update.at("A", 2));
		Receipt<Update, String> last = channel.send(Update.at("B", 1));
		assertThat(channel.send(Update.at("C", 1)).status()).isEqualTo(SendStatus.FULL);
		assertThat(channel.send(Update.at("A", 3)).status()).isEqualTo(SendStatus.COALESCED);
		assertThat(merged.cancel()).as("cancelling another sender's effect").isFalse();
		this.rig.release();
		await(last);
		assertThat(this.rig.started).containsExactly("A1", "A2+A3", "B1");
		assertThat(await(merged).revision()).isEqualTo(3);
	}

	@Test
	void failingMergeReachesTheSenderAndLeavesThePendingItemAlone() {
		Channel<Update, String> channel = this.rig.builder().coalesceBy(Update::key, (waiting, newer) -> {
			throw new IllegalStateException("no merge");
		}).build(this.rig::held);
		channel.queue().pause();
		Receipt<Update, String> pending = channel.send(Update.of("K", "1"));
		assertThatIllegalStateException().isThrownBy(() -> channel.send(Update.of("K", "2"))).withMessage("no merge");
		this.rig.release();
		channel.queue().resume();
		assertThat(await(pending).result()).contains("1");
		assertThat(channel.queue().snapshot().submitted()).isOne();
	}

	@Test
	void slowMergeHoldsNobodyUpAndMissesTheItemThatHasStarted() throws Exception {
		CompletableFuture<Void> merging = new CompletableFuture<>();
		CompletableFuture<Void> proceed = new CompletableFuture<>();
		Channel<Update, String> channel = this.rig.builder().coalesceBy(Update::key, (waiting, newer) -> {
			if (merging.complete(null)) {
				proceed.join();
			}
			return waiting.merge(newer);
		}).build(this.rig::held);
		channel.queue().pause();
		channel.send(Update.of("K", "1"));
		CompletableFuture<Receipt<Update, String>> slow = CompletableFuture
			.supplyAsync(() -> channel.send(Update.of("K", "2")));
		merging.get(30, TimeUnit.SECONDS);
		channel.send(Update.of("K", "3"));
		channel.queue().resume();
		this.rig.awaitStarted("1+3");
		proceed.complete(null);
		this.rig.release();
		assertThat(await(slow.get(30, TimeUnit.SECONDS)).result()).contains("2");
	}

	@Test
	void identityIsADuplicateWhileQueuedRunningOrWaitingToRetry() {
		Channel<Update, String> channel = this.rig.builder()
			.deduplicateBy(Update::key)
			.retry((item, error, attempt) -> Retry.last(Duration.ZERO))
			.build((item, attempt) -> {
				this.rig.held(item, attempt);
				if (attempt.number() == 1 && item.text().equals("first")) {
					throw new IllegalStateException("once");
				}
				return item.text();
			});
		ManagedQueue queue = channel.queue();
		queue.pause();
		Receipt<Update, String> first = channel.send(Update.of("id", "first"));
		List<Receipt<Update, String>> later = new ArrayList<>(List.of(channel.send(Update.of("id", "queued"))));
		queue.resume();
		this.rig.awaitStarted("first");
		later.add(channel.send(Update.of("id", "running")));
		queue.pause();
		this.rig.release();
		eventually(() -> assertThat(queue.snapshot().queued()).isOne());
		later.add(channel.send(Update.of("id", "retrying")));
		queue.resume();
		assertThat(await(first).attempts()).isEqualTo(2);
		assertThat(later)
			.allSatisfy((receipt) -> assertThat(await(receipt).outcome()).isEqualTo(new Ending.Duplicate<>(first)));
		assertThat(outcomeOf(channel.send(Update.of("id", "again")))).isEqualTo(Outcome.COMPLETED);
		assertThat(this.rig.started).containsExactly("first", "first", "again");
	}

	@Test
	void refusedItemDoesNotKeepItsIdentity() {
		Channel<Update, String> channel = this.rig.builder(1, Overflow.REJECT)
			.deduplicateBy(Update::key)
			.build(this.rig::held);
		Receipt<Update, String> first = channel.send(Update.of("a"));
		assertThat(channel.send(Update.of("b")).status()).isEqualTo(SendStatus.FULL);
		this.rig.release();
		await(first);
		assertThat(channel.send(Update.of("b")).status()).isEqualTo(SendStatus.QUEUED);
	}

	@Test
	void keysRunSideBySideAndEachInOrder() {
		Channel<Update, String> channel = this.rig.builder()
			.transport((settings) -> settings.maxConcurrency(4))
			.serializeBy(Update::key)
			.build(this.rig::held);
		List.of(Update.at("A", 1), Update.at("A", 2), Update.at("A", 3), Update.at("B", 1)).forEach(channel::send);
		this.rig.awaitStarted("A1", "B1");
		this.rig.release();
		channel.close();
		assertThat(this.rig.endings()).containsSubsequence("A1 completed", "A2 completed", "A3 completed").hasSize(4);
	}

	@Test
	void dropOldestFindsAnItemThatWaitsBehindItsKey() {
		Channel<Update, String> channel = this.rig.builder(3, Overflow.DROP_OLDEST)
			.serializeBy(Update::key)
			.build(this.rig::held);
		channel.send(Update.at("A", 1));
		this.rig.awaitStarted("A1");
		List.of(Update.at("A", 2), Update.at("B", 1), Update.at("A", 3)).forEach(channel::send);
		this.rig.release();
		channel.close();
		assertThat(this.rig.endings()).containsExactly("A2 dropped", "A1 completed", "B1 completed", "A3 completed");
	}

	@Test
	void deadlineFindsAnItemThatWaitsBehindItsKey() {
		Channel<Update, String> channel = this.rig.builder().serializeBy(Update::key).build(this.rig::held);
		channel.send(Update.at("A", 1));
		this.rig.awaitStarted("A1");
		channel.queue().reconfigure((settings) -> settings.deadline(Duration.ofMillis(50)));
		assertThat(outcomeOf(channel.send(Update.at("A", 2)))).isEqualTo(Outcome.EXPIRED);
	}

}
