package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.constraint.MeteredTask.State;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.heap.Distribution;
import io.github.backpressure.internal.heap.KindHeap;
import io.github.backpressure.internal.heap.TaskHeap;

/**
 * The heap that is reserved for one task.
 *
 * @param bytes what it holds, or is expected to by its next checkpoint
 * @param exposure the same with room to grow unasked, as a part of the tasks' room
 */
record HeapCharge(double bytes, double exposure) {

	/** The part of the room for one thread of Boot's default executor. */
	static final double THREAD_SHARE = 1.0 / 8;

	/** A task is small if 16 like it fit in the share of one thread. */
	static final double SMALL = THREAD_SHARE / 16;

	/** Fewer bytes than this are a few buffers and headers, and no data. */
	private static final double NEXT_TO_NOTHING = 32 * 1024;

	/** The room to grow, as a factor, of a kind that allocates next to nothing. */
	private static final double GROWTH = 64;

	/** Its room to grow beyond its largest task, which may have been a one-off. */
	private static final double TAIL_GROWTH = 8;

	/** The largest task so far is only a sample, so the next may be twice that. */
	private static final double BEYOND_LARGEST = 2;

	/** The part of the room for a step of which nothing is known: three in eight run at once. */
	private static final double UNKNOWN = 0.33;

	/** After this time, a task of unknown size counts as one of Boot's threads. */
	private static final long UNKNOWN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

	/** The part of the room for an outlier, so that outliers take turns. */
	private static final double OUTLIER = 0.5;

	/** A tree of objects can be 16 times the size of the input that it is built from. */
	private static final double LARGE_INPUT = OUTLIER / 16;

	/** No forecast takes more of the room, so that small tasks pass a large one. */
	private static final double MOST = 0.75;

	/** Returns the charge of a task in its present state. */
	static HeapCharge of(MeteredTask task, double room, long now) {
		if (task.stated.statesHeap()) {
			return whileRunning(task, room, now);
		}
		KindHeap kind = task.kind.heap;
		double held = task.heap.held();
		return switch (task.state) {
			case RESERVED, RUNNING, RELEASED -> whileRunning(task, room, now);
			case PAUSED -> of(task, held, held, 0, room);
			case BLOCKED -> of(task, held, expected(task, room), lateGrowth(task), room).orGuess(task, room, now);
			case GUARDED -> (task.wait == Wait.RESULT)
					? of(task, held, held + kind.live(kind.results.expected()), growth(kind, kind.results), room)
					: of(task, held, (task.wait == Wait.STREAM && isOutlier(task, room)) ? OUTLIER * room : held, 0, room);
		};
	}

	/** Returns the charge of a task, were it to start or go on now. */
	static HeapCharge whileRunning(MeteredTask task, double room, long now) {
		double held = task.heap.held();
		if (task.stated.statesHeap()) {
			double bytes = Math.max(held, (double) task.stated.heapBytes());
			return new HeapCharge(bytes, bytes / room);
		}
		KindHeap kind = task.kind.heap;
		double expected = expected(task, room) + kind.live(kind.results.expected());
		// Until it has computed for a moment, it has not shown whether it allocates.
		double growth = (task.cpuSinceWaking < Kind.NOTABLE_CPU_NANOS) ? room
				: growth(kind.live((double) task.heap.stepBytes()));
		return of(task, held, expected, growth, room).orGuess(task, room, now);
	}

	/** Returns the bytes that a task which has passed a checkpoint may come to hold. */
	static double eventual(MeteredTask task, double room) {
		double held = task.heap.held();
		double peak = task.kind.heap.peakBytes();
		double eventual = (task.heap.allocated > task.kind.heap.total.largest()) ? BEYOND_LARGEST * held : peak;
		return Math.min(MOST * room, isOutlier(task, room) ? Math.max(eventual, OUTLIER * room) : eventual);
	}

	/** Returns whether a task is so unlike those before it that it may be of any size. */
	private static boolean isOutlier(MeteredTask task, double room) {
		TaskHeap heap = task.heap;
		boolean large = heap.held() > (heap.hasPassedCheckpoint() ? LARGE_INPUT : THREAD_SHARE) * room;
		return (large && heap.isUnpredictable()) || (task.kind.heap.isKnown() && heap.outgrowsKind());
	}

	private static double expected(MeteredTask task, double room) {
		return isOutlier(task, room) ? OUTLIER * room : task.heap.expected();
	}

	/** Raises the bytes of a step of which nothing is known yet. */
	private HeapCharge orGuess(MeteredTask task, double room, long now) {
		boolean untried = task.state == State.RESERVED || now - task.heap.stepSince() < UNKNOWN_NANOS
				|| (task.state != State.BLOCKED && task.heap.hasPassedCheckpoint());
		return (untried && task.heap.isUnpredictable())
				? new HeapCharge(Math.max(this.bytes, Math.min(UNKNOWN, UNKNOWN / THREAD_SHARE / task.queue.baseline()) * room), this.exposure) : this;
	}

	private static double lateGrowth(MeteredTask task) {
		KindHeap kind = task.kind.heap;
		Distribution late = task.heap.late();
		// Until a task has been watched, the whole of a step may come after the wait.
		return growth(kind, !late.isEmpty() ? late : task.heap.hasPassedCheckpoint() ? kind.total : kind.firstStep);
	}

	private static double growth(KindHeap kind, Distribution bytes) {
		return bytes.isEmpty() ? Double.MAX_VALUE
				: Math.max(growth(kind.live(bytes.typical())), TAIL_GROWTH * kind.live(bytes.largest()));
	}

	/** Real data comes from an input, and the next input may be of any size. */
	private static double growth(double usualBytes) {
		return (usualBytes < NEXT_TO_NOTHING) ? GROWTH * usualBytes : Double.MAX_VALUE;
	}

	/**
	 * With no more tasks able to grow unasked than the baseline, a queue survives
	 * whatever growth the pool that it replaces would.
	 */
	private static HeapCharge of(MeteredTask task, double held, double expected, double growth, double room) {
		double bytes = Math.max(held, Math.min(expected, MOST * room));
		return new HeapCharge(bytes, Math.max(bytes / room, Math.min(1.0 / task.queue.baseline(), growth / room)));
	}

}
