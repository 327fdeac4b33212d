package io.github.backpressure.constraint;

import java.util.List;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.Activity;

/**
 * Measures the allocation of tasks on virtual threads, which have no counters. They are
 * charged all that the process allocates: the ones that are running if any are, else all
 * alike. Guarded by the budget's lock.
 */
final class SharedAllocation {

	/** Less than this part of a task's bytes may be other threads' doing. */
	private static final double TELLING = 1.0 / 8;

	private final Machine machine;

	/** The process's allocation when it was last shared out, or -1. */
	private long processBytes = -1;

	SharedAllocation(Machine machine) {
		this.machine = machine;
	}

	boolean isKnown() {
		return this.processBytes >= 0;
	}

	/** Charges what has been allocated since the last call. */
	void shareOut(Roster roster) {
		long before = this.processBytes;
		this.processBytes = this.machine.allocatedBytes();
		if (before < 0 || this.processBytes <= before) {
			return;
		}
		List<TrackedTask> unmetered = roster.running()
			.stream()
			.filter((task) -> task.isUnderway() && task.bytesAtStart < 0)
			.toList();
		List<TrackedTask> active = unmetered.stream()
			.filter((task) -> task.fresh || this.machine.activity(task.thread) == Activity.RUNNING)
			.toList();
		List<Kind> starting = active.stream().filter((task) -> task.fresh).map((task) -> task.kind).toList();
		List<TrackedTask> charged = active.isEmpty() ? unmetered : active;
		for (TrackedTask task : charged) {
			long share = (this.processBytes - before) / charged.size();
			task.allocated += share;
			task.sharedLate += starting.contains(task.kind) ? 0 : share;
		}
	}

	/**
	 * Returns what an ended task allocated late. Much of that passes for the early
	 * allocation of fresh tasks, so any telling part stands for the whole.
	 */
	static long lateBytes(TrackedTask task) {
		return (task.sharedLate >= TELLING * task.allocated) ? task.allocated : 0;
	}

}
