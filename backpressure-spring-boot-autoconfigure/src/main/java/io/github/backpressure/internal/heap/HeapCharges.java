package io.github.backpressure.internal.heap;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says how much heap to reserve for a task, and how much to keep free so that the largest
 * can end. It takes no lock; a caller holds that of the task it passes.
 */
public final class HeapCharges {

	/** A tree of objects can be 32 times the size of the input that it is built from. */
	private static final int EXPANSION = 32;

	/** No forecast takes more of the room, so that small tasks pass a large one. */
	public static final double MOST = 0.75;

	/** The tasks that hold more than a small one does, which are few. */
	private final Set<TaskHeap> large = ConcurrentHashMap.newKeySet();

	/** The tasks that have taken in more than buffers, and may take in as much again. */
	private final Set<TaskHeap> growing = ConcurrentHashMap.newKeySet();

	/** Returns the bytes that a task may hold at its next checkpoint, if it goes on. */
	public double forStep(TaskHeap task, double room) {
		KindHeap kind = task.kind;
		if (task.input <= task.smallBytes) {
			double next = task.input + kind.steps.expected + kind.results.expected;
			// A task that is like the others ends where they do.
			next = (task.input <= kind.total.expected) ? Math.min(next, kind.total.expected) : next;
			return limited(task, Math.max(next, task.input + runningStep(kind)), room);
		}
		return task.isOutlier() ? guess(task, room)
				: limited(task, task.input * (1 + kind.ratios.get(task.row()).value()), room);
	}

	/** Returns the bytes to reserve in a guarded wait, which a checkpoint will end. */
	public double forWait(TaskHeap task, boolean forResult, double room) {
		double result = (forResult && task.input <= task.smallBytes) ? task.kind.results.expected : 0;
		return task.isSmall() ? task.heldAt(task.input + result) : limited(task, task.input + result, room);
	}

	/** A task is charged for a usual one's whole run, so that few pause halfway. */
	private static double limited(TaskHeap task, double allocation, double room) {
		return Math.max(task.held(), Math.min(task.heldAt(Math.max(allocation, task.kind.total.typical)), MOST * room));
	}

	/** Returns the step that two running tasks have reached, as the next may be alike. */
	private double runningStep(KindHeap kind) {
		double first = 0;
		double second = 0;
		for (TaskHeap other : large()) {
			double step = other.kind.equals(kind) ? Math.min((double) other.largestStep, other.heldWhenCharged) : 0;
			second = Math.max(second, Math.min(first, step));
			first = Math.max(first, step);
		}
		return second;
	}

	/** Adds up to half the room, at which outliers take turns. */
	private static double guess(TaskHeap task, double room) {
		double held = task.held();
		return Math.max(held, Math.min(held + Math.min(EXPANSION * task.retained(), room / 2), MOST * room));
	}

	/** Notes what a task is charged, which is 0 once it has ended. */
	public void charge(TaskHeap task, double bytes, double room) {
		boolean grows = bytes > 0 && task.isGrowing();
		if (grows != task.listedGrowing) {
			var unused = grows ? this.growing.add(task) : this.growing.remove(task);
			task.listedGrowing = grows;
		}
		boolean large = bytes > 0 && task.held() > task.smallBytes;
		if (large != task.charged > 0) {
			var unused = large ? this.large.add(task) : this.large.remove(task);
		}
		task.charged = large ? bytes : 0;
		task.heldWhenCharged = task.held();
		if (!large) {
			task.eventual = 0;
		}
		else if (task.input > task.smallBytes) {
			double peak = (task.allocated > task.kind.total.largest.value()) ? 2 * task.held() : task.kind.peakBytes();
			task.eventual = Math.min(MOST * room, task.isOutlier() ? Math.max(peak, guess(task, room)) : peak);
		}
	}

	/**
	 * Returns the bytes to keep free if a task is charged so many. As in the banker's
	 * algorithm, the largest task must be able to reach the peak that any may.
	 */
	public double reserve(double bytes) {
		double largest = bytes;
		double eventual = 0;
		for (TaskHeap other : large()) {
			largest = Math.max(largest, other.charged);
			eventual = Math.max(eventual, other.eventual);
		}
		return Math.max(0, eventual - largest);
	}

	/**
	 * Returns whether a growing task leaves the room to those of its kind that are
	 * further along. As many go on as fit at the kind's peak, and at least the baseline.
	 */
	public boolean yields(TaskHeap task, int baseline, double room) {
		if (!task.isGrowing()) {
			return false;
		}
		long own = task.received();
		long ahead = this.growing.stream()
			.filter((other) -> other.kind.equals(task.kind) && other.received() > own)
			.count();
		boolean pastPeak = task.requested() > task.kind.total.largest.value();
		return ahead >= baseline && (pastPeak || ahead * task.kind.peakBytes() > MOST * room);
	}

	/** Spares the usual case a pass over the set's table. */
	private Set<TaskHeap> large() {
		return this.large.isEmpty() ? Set.of() : this.large;
	}

}
