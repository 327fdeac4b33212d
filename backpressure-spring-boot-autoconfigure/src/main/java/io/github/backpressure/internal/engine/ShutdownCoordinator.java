package io.github.backpressure.internal.engine;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.ShutdownReport;

/**
 * Shuts queues down side by side, each by its own mode and within its own timeout. A
 * draining queue accepts the work that the others' tasks submit meanwhile.
 */
public final class ShutdownCoordinator {

	static final long POLL = TimeUnit.MILLISECONDS.toNanos(1);

	/**
	 * How long interrupted tasks get to leave before they are reported as still running.
	 */
	private static final long GRACE = TimeUnit.SECONDS.toNanos(1);

	private ShutdownCoordinator() {
	}

	/**
	 * Shuts the queues down, and waits. An interrupt aborts them, and stays set. For a
	 * queue that has already been shut down it returns the earlier report.
	 * @return a report for each queue, in the order given
	 */
	public static List<ShutdownReport> run(Collection<? extends ManagedQueue> queues) {
		List<Member> members = queues.stream().map(Member::new).toList();
		List<Member> open = members.stream().filter((member) -> member.shutdown.report() == null).toList();
		open.forEach((member) -> member.shutdown.begin());
		open.forEach(Member::close);
		long start = System.nanoTime();
		boolean interrupted = awaitRest(open, start);
		// A follow-up may slip in from a queue outside this group until the door is shut.
		open.forEach((member) -> member.shutdown.close(false));
		interrupted |= awaitRest(open, start);
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
		return members.stream().map(Member::conclude).toList();
	}

	private static boolean awaitRest(List<Member> members, long start) {
		boolean interrupted = false;
		while (true) {
			// Work can move to a queue that was already checked, but not without a slot.
			long before = slotsTaken(members);
			boolean over = true;
			for (Member member : members) {
				over &= member.advance(System.nanoTime() - start, interrupted);
			}
			if (over && slotsTaken(members) == before) {
				return interrupted;
			}
			LockSupport.parkNanos(POLL);
			interrupted |= Thread.interrupted();
		}
	}

	private static long slotsTaken(List<Member> members) {
		return members.stream().mapToLong((member) -> member.queue.capacity.taken()).sum();
	}

	private static final class Member {

		private final Dispatcher queue;

		private final Shutdown shutdown;

		private final QueueSettings settings;

		private long abortedAfter = -1;

		Member(ManagedQueue managed) {
			if (!(managed instanceof Dispatcher dispatcher)) {
				throw new IllegalArgumentException(
						"Queue '" + managed.name() + "' is not an executor's or a channel's");
			}
			this.queue = dispatcher;
			this.shutdown = dispatcher.shutdown;
			this.settings = dispatcher.settings();
		}

		void close() {
			ShutdownMode mode = this.settings.shutdownMode();
			if (mode != ShutdownMode.DRAIN) {
				// Closing resumes a paused queue, so its backlog has to go first.
				this.queue.capacity.close(false);
				if (mode == ShutdownMode.CANCEL) {
					this.shutdown.cancelQueued();
				}
				else {
					abort(0);
				}
			}
			this.shutdown.close(mode == ShutdownMode.DRAIN);
		}

		/** Aborts if the time is up, and returns whether there is nothing to wait for. */
		boolean advance(long elapsed, boolean interrupted) {
			if (this.shutdown.isAtRest()) {
				return true;
			}
			if (this.abortedAfter < 0 && (interrupted || elapsed >= this.settings.shutdownTimeout().toNanos())) {
				this.queue.capacity.close(false);
				abort(elapsed);
			}
			return this.abortedAfter >= 0 && elapsed - this.abortedAfter >= GRACE;
		}

		private void abort(long elapsed) {
			this.abortedAfter = elapsed;
			this.shutdown.abort();
		}

		ShutdownReport conclude() {
			ShutdownMode mode = this.settings.shutdownMode();
			return this.shutdown.conclude(mode, mode == ShutdownMode.ABORT || !this.shutdown.isAborted());
		}

	}

}
