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
final class Feed {

	/**
	 * Keeps a queue that refuses while it has room, as a closed one does, from a spin.
	 */
	private static final long REFUSAL_BACK_OFF = TimeUnit.MILLISECONDS.toNanos(100);

	private final Map<TopicPartition, Lane> lanes = new HashMap<>();

	private final Queue<Delivery> held = new PriorityQueue<>(Delivery.POLL_ORDER);

	private final BlockingQueue<Attempt.Result> results = new LinkedBlockingQueue<>();

	private final Tie tie;

	private final Consumer<?, ?> consumer;

	private final Failures failures;

	private final Valve valve;

	private long polled;

	private int inFlight;

	private long notBefore = System.nanoTime();

	Feed(Tie tie, Consumer<?, ?> consumer) {
		this.tie = tie;
		this.consumer = consumer;
		this.failures = new Failures(tie, consumer);
		this.valve = new Valve(tie.container(), consumer);
	}

	void accept(ConsumerRecord<Object, Object> record, @Nullable Acknowledgment acknowledgment,
			@Nullable Exception unreadable) {
		Lane lane = this.lanes.computeIfAbsent(new TopicPartition(record.topic(), record.partition()),
				(partition) -> new Lane());
		long sequence = this.polled++;
		lane.add(sequence, acknowledgment);
		this.held.add(new Delivery(sequence, record, lane, unreadable));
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
			this.valve.close();
		}
		else if (this.tie.watermarks().isLow(usage)) {
			this.valve.open();
		}
	}

	void revoke(Collection<TopicPartition> partitions) {
		partitions.stream().map(this.lanes::remove).filter(Objects::nonNull).forEach(Lane::revoke);
		this.held.removeIf((delivery) -> delivery.lane().isRevoked());
		this.failures.forgetRevoked();
	}

	private void handOver() {
		for (collect(); !this.held.isEmpty() && mayHandOver(); collect()) {
			Delivery delivery = this.held.remove();
			Attempt attempt = new Attempt(delivery, this.results);
			this.inFlight++;
			try {
				if (delivery.unreadable() == null) {
					this.tie.listener().onMessage(delivery.record(), attempt, this.consumer);
				}
				// No future means no work, as for a record that a filter discards.
				attempt.end(delivery.unreadable());
			}
			catch (RuntimeException | Error ex) {
				attempt.end(ex);
			}
		}
	}

	private boolean mayHandOver() {
		return System.nanoTime() - this.notBefore >= 0 && !this.tie.container().isPauseRequested()
				&& !this.tie.watermarks().isHigh(this.tie.queue().usage());
	}

	private void collect() {
		for (Attempt.Result result = this.results.poll(); result != null; result = this.results.poll()) {
			settle(result);
		}
	}

	private void settle(Attempt.Result result) {
		this.inFlight--;
		Delivery delivery = result.delivery();
		if (delivery.lane().isRevoked()) {
			return;
		}
		if (result.failure() == null) {
			this.failures.finished(delivery);
			delivery.lane().finish(delivery.sequence());
		}
		else if (result.isUnfinished()) {
			this.held.add(delivery);
			this.notBefore = System.nanoTime() + REFUSAL_BACK_OFF;
		}
		else {
			this.failures.add(delivery, result.failure());
		}
	}

	/** What ends now is in the last commit, and is not run again by the next owner. */
	private void awaitInFlight() {
		// The other half is for that commit, and for leaving the group.
		long deadline = System.nanoTime()
				+ TimeUnit.MILLISECONDS.toNanos(this.tie.container().getContainerProperties().getShutdownTimeout() / 2);
		try {
			while (this.inFlight > 0) {
				Attempt.Result result = this.results.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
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
