package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.Permit;

/** The owner's threads that take parcels in place of workers. */
final class PullConsumers {

	/*
	 * A pull holds one place and one permit of the gate, however many parcels it takes. A
	 * thread lists itself before its last look, and whoever adds work or leaves a place
	 * does so before reading the list, so one of them sees the other.
	 */

	private final Dispatcher queue;

	private final Queue<Thread> waiting = new ConcurrentLinkedQueue<>();

	private final Set<ChannelEntry<?>> running = ConcurrentHashMap.newKeySet();

	PullConsumers(Dispatcher queue) {
		this.queue = queue;
	}

	/** See {@link ChannelEntries#pull}. */
	boolean pull(int max, long timeoutNanos, Consumer<List<ChannelEntry<?>>> work) throws InterruptedException {
		TaskPoller picker = new TaskPoller(this.queue);
		try {
			ChannelEntry<?> head = awaitHead(picker, timeoutNanos);
			if (head != null) {
				run(head, picker.takePermit(), max, work);
			}
			return head != null;
		}
		finally {
			leavePlace(picker);
		}
	}

	private @Nullable ChannelEntry<?> awaitHead(TaskPoller picker, long timeoutNanos) throws InterruptedException {
		long start = System.nanoTime();
		boolean listed = false;
		try {
			while (!Thread.interrupted()) {
				if (picker.pick(false) instanceof ChannelEntry<?> head) {
					return head;
				}
				leavePlace(picker);
				long left = timeoutNanos - (System.nanoTime() - start);
				if (left <= 0 || this.queue.entries().isExhausted()) {
					return null;
				}
				if (listed) {
					// Nothing signals that the gate has opened, or the last slot come
					// back.
					long recheck = picker.isHeld() ? picker.recheckNanos()
							: this.queue.shutdown.isBegun() ? Watchdog.STEADY : left;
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

	private void leavePlace(TaskPoller picker) {
		if (picker.hasPlace()) {
			picker.leavePlace();
			this.queue.crew.callIfWork();
		}
	}

	private void run(ChannelEntry<?> head, @Nullable Permit permit, int max, Consumer<List<ChannelEntry<?>>> work) {
		List<ChannelEntry<?>> batch = new ArrayList<>();
		long startedAt = this.queue.nanoTime();
		boolean measured = permit != null && this.queue.observers.measure(head, permit);
		try {
			start(head, batch);
			while (batch.size() < max && this.queue.backlog.poll() instanceof ChannelEntry<?> next) {
				if (!this.queue.deadline.expireIfLate(next)) {
					start(next, batch);
				}
			}
			work.accept(batch);
		}
		finally {
			if (permit != null && measured) {
				this.queue.observers.giveBack(permit, true, true);
			}
			long runNanos = this.queue.nanoTime() - startedAt;
			for (ChannelEntry<?> parcel : batch) {
				parcel.conclude((entry, outcome) -> {
					this.running.remove(parcel);
					if (outcome != null) {
						this.queue.release(outcome);
					}
					this.queue.observers.noteRun(entry, outcome, startedAt, runNanos);
				});
			}
		}
	}

	private void start(ChannelEntry<?> parcel, List<ChannelEntry<?>> batch) {
		if (parcel.start()) {
			batch.add(parcel);
			this.running.add(parcel);
			this.queue.shutdown.abortIfOverdue(parcel);
		}
	}

	void wake() {
		if (!this.waiting.isEmpty()) {
			this.waiting.forEach(LockSupport::unpark);
		}
	}

	Set<ChannelEntry<?>> running() {
		return this.running;
	}

}
