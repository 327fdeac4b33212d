package io.github.backpressure.dispatch;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.ShutdownReport;
import io.github.backpressure.internal.engine.Dispatcher;
import io.github.backpressure.internal.engine.Shutdown;

/**
 * Shuts queues down side by side, each by its own mode and within its own timeout. A
 * draining queue accepts the work that the others' tasks submit meanwhile.
 */
public final class JointShutdown {

	/** How long interrupted tasks get to end before they count as still running. */
	private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

	private JointShutdown() {
	}

	/**
	 * Shuts the queues down, and waits. An interrupt aborts them, and stays set. For a
	 * queue that has already been shut down it returns the earlier report.
	 * @return a report for each queue, in the order given
	 */
	public static List<ShutdownReport> run(Collection<? extends ManagedQueue> queues) {
		List<Member> members = queues.stream().map(Member::new).toList();
		List<Member> open = members.stream().filter((member) -> member.shutdown.report() == null).toList();
		long start = System.nanoTime();
		open.forEach((member) -> member.shutdown.begin(member.settings.shutdownTimeout()));
		open.forEach((member) -> member.close(start));
		boolean interrupted = awaitRest(open, start, false);
		// Until it is closed to all, a queue accepts follow-ups from outside this group.
		open.forEach((member) -> member.shutdown.close(false));
		if (awaitRest(open, start, interrupted)) {
			Thread.currentThread().interrupt();
		}
		return members.stream().map((member) -> member.shutdown.conclude(member.settings.shutdownMode())).toList();
	}

	private static boolean awaitRest(List<Member> members, long start, boolean interruptedBefore) {
		for (boolean interrupted = interruptedBefore;; interrupted |= Thread.interrupted()) {
			// Work can move to a queue that was already checked, but not without a slot.
			long before = slotsTaken(members);
			boolean over = true;
			for (Member member : members) {
				over &= member.advance(start, interrupted);
			}
			if (over && slotsTaken(members) == before) {
				return interrupted;
			}
			LockSupport.parkNanos(Shutdown.POLL_NANOS);
		}
	}

	private static long slotsTaken(List<Member> members) {
		return members.stream().mapToLong((member) -> member.shutdown.slotsTaken()).sum();
	}

	private static final class Member {

		private final Shutdown shutdown;

		private final QueueSettings settings;

		/** Nanoseconds from the start of the shutdown to the end of its abort, or -1. */
		private long abortedAfter = -1;

		Member(ManagedQueue queue) {
			if (!(queue instanceof Dispatcher dispatcher)) {
				throw new IllegalArgumentException("Queue '" + queue.name() + "' is not an executor's or a channel's");
			}
			this.shutdown = dispatcher.shutdown();
			this.settings = dispatcher.settings();
		}

		void close(long start) {
			// Closing resumes a paused queue, so work that is not to run has to go first.
			ShutdownMode mode = this.settings.shutdownMode();
			if (mode == ShutdownMode.CANCEL) {
				this.shutdown.cancel();
			}
			else if (mode == ShutdownMode.ABORT) {
				abort(start);
			}
			this.shutdown.close(mode == ShutdownMode.DRAIN);
		}

		/** Aborts if the time is up, and returns whether there is nothing to wait for. */
		boolean advance(long start, boolean interrupted) {
			if (this.shutdown.isAtRest()) {
				return true;
			}
			long elapsed = System.nanoTime() - start;
			boolean timeIsUp = interrupted || elapsed >= this.settings.shutdownTimeout().toNanos();
			if (this.abortedAfter < 0 && timeIsUp) {
				abort(start);
			}
			// Aborted futures and their callbacks get the whole timeout.
			return this.abortedAfter >= 0 && elapsed - this.abortedAfter >= GRACE_NANOS
					&& (timeIsUp || this.shutdown.isAnnounced());
		}

		private void abort(long start) {
			this.shutdown.abort(null);
			this.abortedAfter = System.nanoTime() - start;
		}

	}

}
