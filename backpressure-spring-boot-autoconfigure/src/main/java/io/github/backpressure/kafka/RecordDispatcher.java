package io.github.backpressure.kafka;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.QueueUsage;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.Acknowledgment;

/**
 * Carries one consumer's records to the listener as fast as the queue has room.
 * <p>
 * A record is held until the queue is below its high watermark, then in flight until its
 * future ends, and held again if it was refused or is to be retried. Held records go
 * first, in the order of the poll. The consumer is paused while any are held, so they are
 * at most one poll and what was in flight. Everything runs on the consumer's thread;
 * other threads only add to {@code results}.
 */
final class RecordDispatcher {

	/**
	 * Keeps a queue that refuses while it has room, as a closed one does, from a spin.
	 */
	private static final long REFUSAL_BACK_OFF = TimeUnit.MILLISECONDS.toNanos(100);

	private final Map<TopicPartition, PartitionOffsets> offsetsByPartition = new HashMap<>();

	private final Queue<PendingRecord> held = new PriorityQueue<>(PendingRecord.POLL_ORDER);

	private final BlockingQueue<ListenerCall.Result> results = new LinkedBlockingQueue<>();

	private final Tie tie;

	private final Consumer<?, ?> consumer;

	private final Failures failures;

	private final ConsumerPauser pauser;

	private long polled;

	private int inFlight;

	private long notBefore = System.nanoTime();

	RecordDispatcher(Tie tie, Consumer<?, ?> consumer) {
		this.tie = tie;
		this.consumer = consumer;
		this.failures = new Failures(tie, consumer);
		this.pauser = new ConsumerPauser(tie.container(), consumer);
	}

	void accept(ConsumerRecord<Object, Object> record, @Nullable Acknowledgment acknowledgment,
			@Nullable Exception unreadable) {
		PartitionOffsets offsets = this.offsetsByPartition.computeIfAbsent(
				new TopicPartition(record.topic(), record.partition()), (partition) -> new PartitionOffsets());
		long sequence = this.polled++;
		offsets.add(sequence, acknowledgment);
		this.held.add(new PendingRecord(sequence, record, offsets, unreadable));
		handOver();
	}

	/** Follows every poll, an empty or paused one too, and precedes its commit. */
	void afterPoll() {
		if (!this.tie.container().isRunning()) {
			awaitInFlight();
			return;
		}
		collect();
		this.held.addAll(this.failures.handle());
		handOver();
		QueueUsage usage = this.tie.queue().usage();
		if (!this.held.isEmpty() || !this.failures.isEmpty() || this.tie.watermarks().isHigh(usage)) {
			this.pauser.close();
		}
		else if (this.tie.watermarks().isLow(usage)) {
			this.pauser.open();
		}
	}

	void revoke(Collection<TopicPartition> partitions) {
		partitions.stream()
			.map(this.offsetsByPartition::remove)
			.filter(Objects::nonNull)
			.forEach(PartitionOffsets::revoke);
		this.held.removeIf((pending) -> pending.offsets().isRevoked());
		this.failures.forgetRevoked();
	}

	private void handOver() {
		for (collect(); !this.held.isEmpty() && mayHandOver(); collect()) {
			PendingRecord pending = this.held.remove();
			ListenerCall call = new ListenerCall(pending, this.results);
			this.inFlight++;
			try {
				if (pending.unreadable() == null) {
					this.tie.listener().onMessage(pending.record(), call, this.consumer);
				}
				// No future means no work, as for a record that a filter discards.
				call.end(pending.unreadable());
			}
			catch (RuntimeException | Error ex) {
				call.end(ex);
			}
		}
	}

	private boolean mayHandOver() {
		return System.nanoTime() - this.notBefore >= 0 && !this.tie.container().isPauseRequested()
				&& !this.tie.watermarks().isHigh(this.tie.queue().usage());
	}

	private void collect() {
		for (ListenerCall.Result result = this.results.poll(); result != null; result = this.results.poll()) {
			settle(result);
		}
	}

	private void settle(ListenerCall.Result result) {
		this.inFlight--;
		PendingRecord pending = result.pending();
		if (pending.offsets().isRevoked()) {
			return;
		}
		if (result.failure() == null) {
			this.failures.finished(pending);
			pending.offsets().finish(pending.sequence());
		}
		else if (result.isUnfinished()) {
			this.held.add(pending);
			this.notBefore = System.nanoTime() + REFUSAL_BACK_OFF;
		}
		else {
			this.failures.add(pending, result.failure());
		}
	}

	/** What ends now is in the last commit, and is not run again by the next owner. */
	private void awaitInFlight() {
		// The other half is for that commit, and for leaving the group.
		long deadline = System.nanoTime()
				+ TimeUnit.MILLISECONDS.toNanos(this.tie.container().getContainerProperties().getShutdownTimeout() / 2);
		try {
			while (this.inFlight > 0) {
				ListenerCall.Result result = this.results.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
				if (result == null) {
					return;
				}
				settle(result);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

}
