package io.github.backpressure.constraint;

import java.util.List;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.Activity;

/** Measures running tasks from their threads' counters. Guarded by the budget's lock. */
final class TaskMeter {

	/** Blocked tasks are many and seldom change, so they are read at most this often. */
	private static final long SWEEP_INTERVAL = TimeUnit.MILLISECONDS.toNanos(2);

	/** Spaces sweeps so that they take about 1% of a core however many tasks run. */
	private static final long SWEEP_INTERVAL_PER_TASK = TimeUnit.MICROSECONDS.toNanos(100);

	/** A use of the CPU is not measured over less than this. */
	private static final long MIN_SHARE_SPAN = TimeUnit.MILLISECONDS.toNanos(50);

	private static final long MIN_NATIVE_SPAN = TimeUnit.MICROSECONDS.toNanos(500);

	private final Machine machine;

	private final SharedAllocation shared;

	private long sweptAt;

	private long unaccountedCpu;

	TaskMeter(Machine machine) {
		this.machine = machine;
		this.shared = new SharedAllocation(machine);
		this.sweptAt = machine.nanoTime();
	}

	void start(TrackedTask task, Roster roster) {
		task.cpuAtStart = this.machine.cpuNanos(task.thread);
		task.bytesAtStart = this.machine.allocatedBytes(task.thread);
		if (task.bytesAtStart < 0) {
			this.shared.shareOut(roster);
		}
		task.cpuAccounted = task.cpuAtStart;
		task.startedAt = this.machine.nanoTime();
		task.cpuAccountedAt = task.startedAt;
		task.started = true;
	}

	Usage finish(TrackedTask task, Roster roster, long now) {
		long cpu = (task.cpuAtStart >= 0) ? this.machine.cpuNanos(task.thread) : -1;
		if (cpu >= 0) {
			this.unaccountedCpu += cpu - task.cpuAccounted;
		}
		if (task.bytesAtStart < 0) {
			this.shared.shareOut(roster);
		}
		readAllocation(task);
		task.released = true;
		boolean allocationKnown = task.bytesAtStart >= 0 || this.shared.isKnown();
		long lateCpu = 0;
		long lateWall = 0;
		if (cpu >= 0 && task.cpuWhenBlocked >= 0) {
			lateCpu = Math.max(0, cpu - task.cpuWhenBlocked);
			// Time spent waiting for a core is left out, or crowding would lower the
			// share.
			long busy = task.lateBusyNanos + (task.busy ? now - task.lookedAt : 0);
			lateWall = Math.max(lateCpu, now - task.blockedAt - Math.max(0, busy - lateCpu));
		}
		boolean blurred = task.bytesAtStart < 0;
		return new Usage(now - task.startedAt, (cpu >= 0) ? cpu - task.cpuAtStart : -1,
				allocationKnown ? task.allocated : -1, blurred ? SharedAllocation.lateBytes(task) : task.allocatedLate,
				blurred ? 0 : task.leanNanos, lateWall, lateCpu);
	}

	/** Reads the busy tasks, and the others if that is due or {@code all} is set. */
	void look(Roster roster, long now, boolean all) {
		long interval = Math.max(SWEEP_INTERVAL, roster.size() * SWEEP_INTERVAL_PER_TASK);
		boolean sweep = all || now - this.sweptAt >= interval;
		if (sweep) {
			this.sweptAt = now;
		}
		List<TrackedTask> running = sweep ? roster.wakeAll() : roster.awake();
		boolean sharedOut = false;
		for (int i = 0; i < running.size(); i++) {
			TrackedTask task = running.get(i);
			if (!(task.busy || sweep) || !task.isUnderway()) {
				continue;
			}
			if (task.bytesAtStart < 0 && !sharedOut) {
				this.shared.shareOut(roster);
				sharedOut = true;
			}
			if (task.fresh) {
				lookAtFresh(task, roster, now);
			}
			else {
				lookAfterFirstWait(task, now);
			}
			task.lookedAt = now;
			task.kind.observe(task, now);
		}
	}

	private void lookAtFresh(TrackedTask task, Roster roster, long now) {
		// In this order, all that came before a wait is counted as early.
		task.busy = isBusy(task, now) || task.ending;
		if (!task.busy && task.bytesAtStart < 0) {
			this.shared.shareOut(roster);
		}
		readAllocation(task);
		task.allocatedEarly = task.allocated;
		if (!task.busy) {
			noteFirstWait(task, now);
		}
	}

	private void lookAfterFirstWait(TrackedTask task, long now) {
		task.lateBusyNanos += task.busy ? Math.max(0, now - task.lookedAt) : 0;
		// In this order, a wait that is seen comes after what is counted as held through
		// it.
		readAllocation(task);
		long late = task.allocated - task.allocatedEarly;
		// A kind that does next to nothing after its first wait is not worth watching.
		boolean watched = task.kind.computesLate();
		task.busy = watched && isBusy(task, now);
		if (late > task.allocatedLate && (watched ? !task.busy : this.machine.activity(task.thread) != Activity.RUNNING)
				&& !task.ending) {
			task.allocatedLate = late;
		}
	}

	private void noteFirstWait(TrackedTask task, long now) {
		task.fresh = false;
		task.blockedAt = now;
		task.cpuWhenBlocked = (task.cpuAtStart >= 0) ? this.machine.cpuNanos(task.thread) : -1;
		if (task.cpuWhenBlocked >= 0) {
			// It was charged a whole core so far, so its own share is measured from here.
			this.unaccountedCpu += task.cpuWhenBlocked - task.cpuAccounted;
			task.cpuAccounted = task.cpuWhenBlocked;
			task.cpuAccountedAt = now;
			task.share = 0;
		}
	}

	private boolean isBusy(TrackedTask task, long now) {
		Activity activity = this.machine.activity(task.thread);
		if (activity != Activity.NATIVE) {
			task.cpuInNative = -1;
			return activity == Activity.RUNNING;
		}
		if (task.kind.samples > 0 && task.kind.cpuNanos < Kind.NOTABLE_CPU_NANOS) {
			return false;
		}
		// A socket read and a compression look alike, but only one of them uses the CPU.
		long before = task.cpuInNative;
		long span = now - task.inNativeAt;
		if (before >= 0 && span < MIN_NATIVE_SPAN) {
			return task.busy;
		}
		task.cpuInNative = this.machine.cpuNanos(task.thread);
		task.inNativeAt = now;
		return (before >= 0) ? task.cpuInNative - before > span / 10 : task.busy;
	}

	private void readAllocation(TrackedTask task) {
		if (task.bytesAtStart >= 0) {
			task.allocated = Math.max(task.allocated, this.machine.allocatedBytes(task.thread) - task.bytesAtStart);
		}
	}

	/**
	 * Returns the CPU time that tasks have used since the last call, noting each one's.
	 */
	long accountCpu(List<TrackedTask> running, long now) {
		long total = this.unaccountedCpu;
		this.unaccountedCpu = 0;
		for (TrackedTask task : running) {
			long cpu = (task.isUnderway() && task.cpuAtStart >= 0) ? this.machine.cpuNanos(task.thread) : -1;
			if (cpu >= 0) {
				long span = now - task.cpuAccountedAt;
				if (span >= MIN_SHARE_SPAN) {
					task.share = (double) (cpu - task.cpuAccounted) / span;
				}
				total += cpu - task.cpuAccounted;
				task.cpuAccounted = cpu;
				task.cpuAccountedAt = now;
			}
		}
		return total;
	}

}
