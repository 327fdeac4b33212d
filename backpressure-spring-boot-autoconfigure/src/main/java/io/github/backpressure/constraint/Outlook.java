package io.github.backpressure.constraint;

import java.util.List;

import io.github.backpressure.resource.Machine;

/**
 * The load that running work is expected to cause, as one gate sees it.
 *
 * @param cores the cores that the process may use
 * @param busyCores those expected to be in use, by tasks and by everything else
 * @param foreignCores the part of them that is in use outside tasks
 * @param ownCores the part that the gate's own tasks use
 * @param maxHeap the size of the heap
 * @param baseBytes the heap that is live apart from tasks
 * @param reservedBytes the heap reserved for all running tasks
 * @param ownBytes the part of it that is reserved for the gate's own
 * @param unseenBytes what tasks that have only just started could add to that
 * @param blockingSoonNanos in how long a fresh task may be expected to block, or -1
 */
record Outlook(double cores, double busyCores, double foreignCores, double ownCores, double maxHeap, double baseBytes,
		double reservedBytes, double ownBytes, double unseenBytes, long blockingSoonNanos) {

	/**
	 * What a fresh task counts as while it is about to block, as its kind does. Were it a
	 * whole core, waking a thread to see it block would cost more than the task.
	 */
	private static final double BRIEF_SHARE = 0.25;

	/** Adds up the running tasks. The caller holds the budget's lock. */
	static Outlook of(List<TrackedTask> running, Gate gate, Machine machine, double foreignCores, double baseBytes,
			long now) {
		double maxHeap = machine.maxHeap();
		double meteredCores = 0;
		double unmeteredCores = 0;
		double busyNow = 0;
		double ownCores = 0;
		double reserved = 0;
		double ownBytes = 0;
		double unseen = 0;
		long blockingSoon = -1;
		for (int i = 0; i < running.size(); i++) {
			TrackedTask task = running.get(i);
			if (task.released) {
				continue;
			}
			if (!task.assessed) {
				assess(task, maxHeap, now);
			}
			double cores = task.cores;
			double bytes = task.bytes;
			if (task.started && task.cpuAtStart < 0) {
				unmeteredCores += cores;
			}
			else {
				meteredCores += cores;
				busyNow += (task.busy && !task.stated().statesCores()) ? (task.fresh ? cores : 1) : 0;
			}
			reserved += bytes;
			if (task.gate == gate) {
				ownCores += cores;
				ownBytes += bytes;
			}
			if (task.fresh) {
				unseen += HeapCharge.unseen(task, maxHeap, now);
				blockingSoon = sooner(blockingSoon, task, now);
			}
		}
		// On crowded cores every share shrinks, so their sum alone would never say full.
		meteredCores = Math.max(meteredCores, busyNow);
		// What virtual threads use is measured as foreign load, and must not count twice.
		double busyCores = meteredCores + Math.max(unmeteredCores, foreignCores);
		return new Outlook(machine.cores(), busyCores, foreignCores, ownCores, maxHeap, baseBytes, reserved, ownBytes,
				unseen, blockingSoon);
	}

	/**
	 * Blocked tasks are many, so their figures stand until the meter reads them again.
	 */
	private static void assess(TrackedTask task, double maxHeap, long now) {
		task.cores = coresOf(task, task.age(now));
		task.bytes = HeapCharge.of(task, maxHeap, now);
		task.assessed = !task.busy;
	}

	private static long sooner(long blockingSoon, TrackedTask task, long now) {
		if (!task.kind.isMostlyBlocking() || task.stated().statesCores()) {
			return blockingSoon;
		}
		// One that is overdue may never block, and is looked at ever less often.
		long age = task.age(now);
		long soon = Math.max((long) task.kind.earlyCpuNanos() - age, age / 8);
		return (blockingSoon < 0) ? soon : Math.min(blockingSoon, soon);
	}

	/**
	 * A task counts as a whole core until it is seen to block, or a burst would
	 * overshoot.
	 */
	private static double coresOf(TrackedTask task, long age) {
		if (task.stated().statesCores()) {
			return Math.max(task.stated().cores(), task.share);
		}
		if (task.fresh) {
			return (age < Kind.NOTABLE_CPU_NANOS && task.kind.blocksAtOnce()) ? BRIEF_SHARE : 1;
		}
		return Math.max(task.kind.lateShare(), task.share);
	}

}
