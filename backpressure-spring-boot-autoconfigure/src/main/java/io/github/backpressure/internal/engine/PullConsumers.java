package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

import io.github.backpressure.Outcome;
import org.jspecify.annotations.Nullable;

/** The application's threads that take a channel's entries in place of workers. */
final class PullConsumers implements Consumers {

	/*
	 * A pull holds one concurrency permit and one permit of the gate, however many
	 * entries it takes. A thread lists itself before its last poll, and whoever adds work
	 * or releases a permit does so before reading the list, so one of them sees the
	 * other.
	 */

	private final Queue<Thread> waiting = new ConcurrentLinkedQueue<>();

	private final Map<Entry<?>, Run> running = new ConcurrentHashMap<>();

	private final Supplier<TaskPoller> pollers;

	private final Capacity capacity;

	private final Ledger ledger;

	private final Discards discards;

	private final Timeout timeout;

	private final Timings timings;

	PullConsumers(Supplier<TaskPoller> pollers, Capacity capacity, Ledger ledger, Discards discards, Timeout timeout,
			Timings timings) {
		this.pollers = pollers;
		this.capacity = capacity;
		this.ledger = ledger;
		this.discards = discards;
		this.timeout = timeout;
		this.timings = timings;
	}

	/** Runs a batch of up to {@code max} entries; false if none came in time. */
	boolean pull(int max, long timeoutNanos, Consumer<List<ChannelEntry<?>>> work) throws InterruptedException {
		TaskPoller poller = this.pollers.get();
		try {
			ChannelEntry<?> head = awaitHead(poller, timeoutNanos);
			if (head != null) {
				run(head, poller, max, work);
			}
			return head != null;
		}
		finally {
			releasePermit(poller);
		}
	}

	private @Nullable ChannelEntry<?> awaitHead(TaskPoller poller, long timeoutNanos) throws InterruptedException {
		long start = System.nanoTime();
		boolean listed = false;
		try {
			while (!Thread.interrupted()) {
				if (poller.poll() instanceof ChannelEntry<?> head) {
					return head;
				}
				releasePermit(poller);
				long left = timeoutNanos - (System.nanoTime() - start);
				if (left <= 0 || this.capacity.isExhausted()) {
					return null;
				}
				if (listed) {
					// Nothing signals an open gate, or the last slot's release.
					long recheck = poller.isHeld() ? poller.recheckNanos()
							: this.capacity.isClosed() ? WatchdogTimer.STEADY_NANOS : left;
					LockSupport.parkNanos(this, Math.min(left, recheck));
				}
				else {
					listed = this.waiting.add(Thread.currentThread());
				}
			}
			throw new InterruptedException();
		}
		finally {
			if (listed) {
				this.waiting.remove(Thread.currentThread());
			}
		}
	}

	private void releasePermit(TaskPoller poller) {
		if (poller.releasePermit() && poller.isWorthPolling()) {
			signal();
		}
	}

	private void run(ChannelEntry<?> head, TaskPoller poller, int max, Consumer<List<ChannelEntry<?>>> work) {
		List<ChannelEntry<?>> batch = new ArrayList<>();
		long startedAt = this.timings.nanoTime();
		poller.gate.start(head);
		try {
			start(new Run(head, startedAt, poller.gate), batch);
			while (batch.size() < max && poller.pollAny() instanceof ChannelEntry<?> next) {
				start(new Run(next, startedAt, poller.gate), batch);
			}
			this.timeout.watch();
			work.accept(batch);
		}
		finally {
			// A timeout or an abort stops one entry at a time, and the first wakes the
			// handler.
			boolean timedOut = batch.stream().anyMatch(Entry::hasTimedOut);
			for (ChannelEntry<?> entry : batch) {
				if (timedOut) {
					this.discards.stop(entry, Discard.TIMED_OUT);
				}
				this.discards.abortIfLate(entry);
			}
			poller.gate.release(timedOut ? Outcome.TIMED_OUT : Outcome.COMPLETED);
			long runNanos = this.timings.nanoTime() - startedAt;
			for (ChannelEntry<?> ended : batch) {
				ended.conclude((entry, outcome) -> {
					this.running.remove(entry);
					if (outcome == Outcome.TIMED_OUT) {
						// The queue's interrupt must not stop the application's loop.
						Thread.interrupted();
					}
					if (outcome != null) {
						this.ledger.release(entry, outcome);
					}
					this.timings.record(entry, outcome, startedAt, runNanos);
				});
			}
		}
	}

	private void start(Run run, List<ChannelEntry<?>> batch) {
		ChannelEntry<?> entry = (ChannelEntry<?>) run.entry();
		if (entry.start()) {
			batch.add(entry);
			this.running.put(entry, run);
			this.discards.abortIfLate(entry);
		}
	}

	@Override
	public void signal() {
		if (!this.waiting.isEmpty()) {
			this.waiting.forEach(LockSupport::unpark);
		}
	}

	@Override
	public void wakeAll() {
		signal();
	}

	@Override
	public List<Run> runs() {
		return List.copyOf(this.running.values());
	}

}
