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
 * @param blockingSoonNanos how long ago the youngest task started that counts as a whole
 * core but is expected to block, or -1
 */
record Outlook(double cores, double busyCores, double foreignCores, double ownCores, double maxHeap, double baseBytes,
		double reservedBytes, double ownBytes, double unseenBytes, long blockingSoonNanos) {

	/** Adds up the running tasks. The caller holds the budget's lock. */
	static Outlook of(List<TrackedTask> running, Gate gate, Machine machine, double foreignCores, double baseBytes,
			long now) {
		noteSurprises(running);
		double maxHeap = machine.maxHeap();
		double meteredCores = 0;
		double unmeteredCores = 0;
		int busyNow = 0;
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
			double cores = coresOf(task);
			double bytes = HeapCharge.of(task, maxHeap, now);
			if (task.started && task.cpuAtStart < 0) {
				unmeteredCores += cores;
			}
			else {
				meteredCores += cores;
				busyNow += (task.busy && !task.stated().statesCores()) ? 1 : 0;
			}
			reserved += bytes;
			unseen += HeapCharge.unseen(task, maxHeap, now);
			if (task.gate == gate) {
				ownCores += cores;
				ownBytes += bytes;
			}
			if (task.fresh && task.kind.isMostlyBlocking() && !task.stated().statesCores()) {
				long age = task.started ? Math.max(0, now - task.startedAt) : 0;
				blockingSoon = (blockingSoon < 0) ? age : Math.min(blockingSoon, age);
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
	 * A task counts as a whole core until it is seen to block, or a burst would
	 * overshoot.
	 */
	private static double coresOf(TrackedTask task) {
		if (task.stated().statesCores()) {
			return Math.max(task.stated().cores(), task.share);
		}
		return task.fresh ? 1 : Math.max(task.kind.lateShare(), task.share);
	}

	private static void noteSurprises(List<TrackedTask> running) {
		for (int i = 0; i < running.size(); i++) {
			Kind kind = running.get(i).kind;
			if (kind.growing != 0) {
				kind.growing = 0;
			}
		}
		for (int i = 0; i < running.size(); i++) {
			TrackedTask task = running.get(i);
			long growing = task.released ? 0 : HeapCharge.growing(task);
			if (growing > task.kind.growing) {
				task.kind.growing = growing;
			}
			long surprise = task.released ? 0 : HeapCharge.surprise(task);
			if (surprise > task.kind.surprise) {
				task.kind.surprise = surprise;
			}
		}
	}

}
