package io.github.backpressure.internal.adapter.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.Refusal;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Answers one container's polls, with one record at a time and only while the queue has
 * room. The rest of a fetch waits here, unseen by the container, and is not fetched
 * again. A record whose work has failed is delivered once more, so that the failure is
 * thrown inside the container's own listener call.
 * <p>
 * Everything runs on the consumer's thread. Other threads only add to {@code endedWork}.
 */
final class RecordDispatcher {

	/** The longest time between two polls of the Kafka consumer, and the longest poll. */
	private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

	/** The longest wait while there may be something to notice that wakes no thread. */
	private static final Duration SHORT_WAIT = Duration.ofMillis(10);

	/** Prevents a spin on a queue that refuses while it has room, as when closed. */
	private static final Duration REFUSAL_BACK_OFF = Duration.ofMillis(100);

	private final Map<TopicPartition, PartitionState> partitions = new LinkedHashMap<>();

	/** The calls whose work has not ended, oldest first. */
	private final Map<ListenerCall, Delivery> calls = new LinkedHashMap<>();

	private final BlockingQueue<Runnable> endedWork = new LinkedBlockingQueue<>();

	private final Tie tie;

	private final Consumer<Object, Object> consumer;

	private final ConsumerPauser pauser;

	private final OffsetCommitter committer;

	private long nextPollNanos = System.nanoTime();

	private long nextFetchNanos = System.nanoTime();

	private long nextOfferNanos = System.nanoTime();

	/** The last delivery, which is the record of any listener call or error handling. */
	private @Nullable Delivery current;

	/** Whether a seek to the current record is a request to retry it. */
	private boolean retryable;

	RecordDispatcher(Tie tie, Consumer<Object, Object> consumer) {
		this.tie = tie;
		this.consumer = consumer;
		this.pauser = new ConsumerPauser(tie.container(), consumer);
		this.committer = new OffsetCommitter(tie, consumer, this.partitions);
	}

	PartitionState state(TopicPartition partition) {
		return this.partitions.computeIfAbsent(partition, (key) -> new PartitionState());
	}

	OffsetCommitter committer() {
		return this.committer;
	}

	@SuppressWarnings("removal") // Kafka 3 has no other constructor.
	ConsumerRecords<Object, Object> poll(Duration timeout) {
		this.retryable = false;
		if (!this.tie.container().isRunning()) {
			return ConsumerRecords.empty();
		}
		this.partitions.values().forEach(PartitionState::polledAgain);
		Delivery next = findNext();
		if (next == null || hasPassed(this.nextPollNanos)) {
			pollConsumer(next != null, timeout);
			next = findNext();
		}
		if (next == null) {
			return ConsumerRecords.empty();
		}
		this.current = next;
		this.retryable = next.state().deliver(next.record());
		return new ConsumerRecords<>(Map.of(next.partition(), List.of(next.record().copy())));
	}

	private @Nullable Delivery findNext() {
		collectEndedWork();
		boolean room = this.tie.throttle().hasRoom() && hasPassed(this.nextOfferNanos);
		for (Map.Entry<TopicPartition, PartitionState> entry : this.partitions.entrySet()) {
			PendingRecord record = entry.getValue().peek(room);
			if (record != null) {
				return new Delivery(entry.getKey(), entry.getValue(), record);
			}
		}
		return null;
	}

	/** Keeps the consumer in its group, commits, and fetches if records are wanted. */
	private void pollConsumer(boolean recordReady, Duration timeout) {
		this.nextPollNanos = after(POLL_INTERVAL);
		QueueThrottle throttle = this.tie.throttle();
		boolean room = throttle.hasRoom();
		if (throttle.isPaused()) {
			this.pauser.pause();
		}
		else {
			this.pauser.resume();
		}
		boolean fetching = room && !recordReady && hasPassed(this.nextFetchNanos);
		allowFetching(fetching);
		boolean waiting = this.partitions.values()
			.stream()
			.anyMatch((state) -> state.hasUnfinished() || state.firstFetched() != null);
		Duration wait = (recordReady || !room) ? Duration.ZERO : waiting ? SHORT_WAIT : POLL_INTERVAL;
		ConsumerRecords<Object, Object> records = this.consumer.poll((timeout.compareTo(wait) < 0) ? timeout : wait);
		for (TopicPartition partition : records.partitions()) {
			state(partition).add(records.records(partition));
			this.nextFetchNanos = after(this.tie.idleBetweenPolls());
		}
		this.committer.commitPeriodically();
		if (!recordReady && !room) {
			throttle.awaitRoom(SHORT_WAIT);
		}
	}

	/** Kafka keeps what it has prefetched for a paused partition. */
	private void allowFetching(boolean fetching) {
		Set<TopicPartition> paused = this.consumer.paused();
		for (TopicPartition partition : this.consumer.assignment()) {
			PartitionState state = state(partition);
			boolean fetch = fetching && !state.isPaused() && state.firstFetched() == null;
			if (fetch && paused.contains(partition)) {
				this.consumer.resume(List.of(partition));
			}
			else if (!fetch && !paused.contains(partition)) {
				this.consumer.pause(List.of(partition));
			}
		}
	}

	/** Returns the current record as it has passed the interceptor before, if it has. */
	@Nullable ConsumerRecord<Object, Object> acceptedRecord() {
		return Objects.requireNonNull(this.current).record().accepted();
	}

	/** Runs the container's call of the listener, and follows the work that it starts. */
	void call(ConsumerRecord<Object, Object> intercepted, java.util.function.Consumer<ListenerCall> listener) {
		Delivery delivery = Objects.requireNonNull(this.current);
		PendingRecord record = delivery.record();
		// The container may repeat the call from its own memory, as a new attempt.
		this.current = new Delivery(delivery.partition(), delivery.state(), new PendingRecord(record.fetched()));
		this.retryable = true;
		ListenerCall call = new ListenerCall(record, this.tie.throttle().queueName());
		delivery.state().workStarted(record.offset());
		try {
			listener.accept(call);
			this.retryable = false;
		}
		catch (RuntimeException ex) {
			delivery.state().retrying(record.offset());
			throw ex;
		}
		finally {
			follow(call, delivery, intercepted);
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored") // The failure is passed on.
	private void follow(ListenerCall call, Delivery delivery, ConsumerRecord<Object, Object> accepted) {
		CompletableFuture<?> work = call.work();
		if (work == null) {
			delivery.state().workEnded(delivery.record().offset());
			return;
		}
		this.calls.put(call, delivery);
		work.whenComplete((value, failure) -> {
			this.endedWork.add(() -> {
				this.calls.remove(call);
				workEnded(delivery, accepted, failure);
			});
			this.tie.throttle().signalWorkEnded();
		});
	}

	private void collectEndedWork() {
		for (Runnable ended = this.endedWork.poll(); ended != null; ended = this.endedWork.poll()) {
			ended.run();
		}
	}

	private void workEnded(Delivery delivery, ConsumerRecord<Object, Object> accepted, @Nullable Throwable failure) {
		if (failure != null) {
			Throwable cause = (failure instanceof CompletionException && failure.getCause() != null)
					? failure.getCause() : failure;
			boolean refused = isRefusal(cause);
			delivery.state()
				.redeliver(new PendingRecord(delivery.record().fetched(), accepted, refused ? null : cause));
			if (refused) {
				this.nextOfferNanos = after(REFUSAL_BACK_OFF);
			}
		}
		delivery.state().workEnded(delivery.record().offset());
	}

	/** Returns whether a queue has turned the work away, through no fault of the work. */
	private boolean isRefusal(Throwable failure) {
		return failure instanceof ChannelResults.ItemRefusedException || Refusal.find(failure).isPresent()
				|| (failure instanceof CancellationException && this.tie.throttle().isQueueShuttingDown());
	}

	/**
	 * Serves the seek with which an error handler retries or skips the current record. A
	 * real seek would repeat the later records, whose work has started.
	 * @return false if the seek is any other
	 */
	boolean seekInMemory(TopicPartition partition, long offset) {
		Delivery delivery = this.current;
		if (!this.retryable || delivery == null || !delivery.partition().equals(partition)) {
			return false;
		}
		PendingRecord record = delivery.record();
		if (offset == record.offset()) {
			delivery.state().redeliver(new PendingRecord(record.fetched()));
			delivery.state().retrying(offset);
			return true;
		}
		if (offset == record.offset() + 1) {
			delivery.state().skip(record.offset());
			return true;
		}
		return false;
	}

	/** Commits ended work, so that a partition's next owner does not repeat it. */
	void commitEndedWork() {
		collectEndedWork();
		this.committer.commitFinally();
	}

	/** Leaves the partitions' unfinished records to their next owner. */
	void forget(Collection<TopicPartition> revoked) {
		revoked.forEach(this.partitions::remove);
	}

	/** Lifts the queue's pause, which would outlast this consumer in its container. */
	void close() {
		this.pauser.resume();
	}

	/** Ends the work of all partitions, and commits it, before the consumer stops. */
	void leave() {
		endWork(this.partitions.keySet());
		commitEndedWork();
	}

	/**
	 * Withdraws the partitions' queued records and waits for their running ones, so that
	 * neither runs beside those of the next owner. No record is waited for twice.
	 */
	void endWork(Collection<TopicPartition> revoked) {
		List<ListenerCall> ending = new ArrayList<>(this.calls.keySet());
		// Newest first, or a record could start in the place of an earlier one of its
		// key.
		Collections.reverse(ending);
		ending.removeIf((call) -> !revoked.contains(Objects.requireNonNull(this.calls.get(call)).partition()));
		for (ListenerCall call : ending) {
			if (call.withdraw()) {
				// Holds back the commit, even if the listener's future ends normally.
				Delivery delivery = Objects.requireNonNull(this.calls.get(call));
				delivery.state().redeliver(new PendingRecord(delivery.record().fetched()));
			}
		}
		awaitEnd(ending);
		ending.forEach(this.calls::remove);
	}

	private void awaitEnd(List<ListenerCall> ending) {
		// The other half is for the last commit, and for leaving or rejoining the group.
		long limitMillis = Math.min(this.tie.container().getContainerProperties().getShutdownTimeout(),
				this.tie.maxPollInterval().toMillis());
		long deadline = after(Duration.ofMillis(limitMillis / 2));
		try {
			while (ending.stream().anyMatch(this.calls::containsKey)) {
				Runnable ended = this.endedWork.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
				if (ended == null) {
					return;
				}
				ended.run();
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	private static long after(Duration duration) {
		return System.nanoTime() + duration.toNanos();
	}

	private static boolean hasPassed(long nanos) {
		return System.nanoTime() - nanos >= 0;
	}

	private record Delivery(TopicPartition partition, PartitionState state, PendingRecord record) {
	}

}
