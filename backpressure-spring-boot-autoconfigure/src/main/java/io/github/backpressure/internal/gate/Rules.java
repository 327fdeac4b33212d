package io.github.backpressure.internal.gate;

import java.util.List;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.constraint.Objection;
import io.github.backpressure.internal.gate.Usage.Measure;
import io.github.backpressure.internal.heap.HeapCharges;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * The one decision: whether a task may start, or go on from a checkpoint. It reads the
 * sums without a lock. {@code docs/admission.md} states the rules in a table.
 */
final class Rules {

	/**
	 * The part of the room that small tasks may take beyond the reserve for large ones.
	 */
	private static final double SMALL_TASKS = 1.0 / 8;

	/**
	 * A few of a scheduler's time slices. A task that gave up its core after each such
	 * wait, as for each reply in a protocol, would only switch.
	 */
	private static final long SHORT_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

	/** Collectors clean the old generation before garbage fills this part of the heap. */
	private static final double NEARLY_FULL = 0.8;

	private final Machine machine;

	private final ForeignLoad foreign;

	Rules(Machine machine, ForeignLoad foreign) {
		this.machine = machine;
		this.foreign = foreign;
	}

	/**
	 * Returns why a task must wait, or null.
	 * @param parked the unchecked tasks that are blocked by another thread
	 */
	@Nullable Objection judge(MeteredTask task, Thresholds thresholds, List<MeteredTask> parked, long now) {
		boolean starts = task.state == TaskState.RESERVED;
		// Others wait for what a task holds, so such a task waits for heap alone.
		boolean takesTurn = starts ? !task.awaited
				: task.wait != null && task.connections.isEmpty() && !task.inherits(now);
		Objection objection = (starts && takesTurn) ? window(task, now) : null;
		if (objection == null && !Double.isNaN(thresholds.heap())) {
			objection = heap(task, thresholds.heap(), starts);
			objection = (objection == null && takesTurn) ? growth(task, parked, starts) : objection;
		}
		if (objection == null && takesTurn && !Double.isNaN(thresholds.cpu())) {
			objection = starts ? cpuToStart(task, thresholds.cpu(), now) : cpuToGoOn(task, thresholds.cpu(), now);
		}
		return objection;
	}

	private @Nullable Objection window(MeteredTask head, long now) {
		Kind kind = head.kind;
		int running = kind.running.get();
		kind.limit.setBaseline(head.queue.baseline());
		// Work that lives on the CPU can always use the cores, whatever noise says.
		int size = Math.max(kind.limit.sizeForStart(head.queue.maxOfAKind(), now),
				kind.isMostlyBlocking() ? 0 : (int) Math.ceil(this.machine.cores()));
		// Tasks that park before a guarded call queue for a client's connections, and
		// more of them would only use up its timeout.
		if (kind.unguardedShare() < 1 && kind.usage.get(Measure.PARKED) * head.queue.baseline() > running) {
			size = Math.min(size, head.queue.baseline());
		}
		return (running >= size) ? new Objection(Objection.CONCURRENCY, Rule.WINDOW, running, size) : null;
	}

	private @Nullable Objection heap(MeteredTask task, double threshold, boolean starts) {
		Ledger ledger = task.queue.ledger;
		double bytes = task.bytesIn(TaskState.RUNNING);
		if (!starts && (bytes < task.granted || task.needsNoRoom())) {
			return null;
		}
		boolean small = task.isSmall() && !task.stated.statesHeap();
		long others = task.others(ledger.usage(), Measure.BYTES);
		double room = ledger.heap().room(threshold);
		double reserve = ledger.charges().reserve(bytes) - (small ? SMALL_TASKS * room : 0);
		if (task.isReading() && task.others(task.kind.usage, Measure.BYTES) + bytes > (1 - HeapCharges.MOST) * room
				&& !task.stated.statesHeap() && ledger.charges().yields(task.heap, task.queue.baseline(), room)) {
			// Readers that all grew in step would fill the heap with half-read responses.
			reserve = room;
		}
		double wanted = others + bytes + Math.max(0, reserve);
		if (task.queue.running.get() + (starts ? 1 : 0) > task.queue.baseline()
				&& !ledger.heap().isNoise(others + bytes)) {
			wanted = Math.max(wanted, measured(task, bytes, threshold));
		}
		// Under min-concurrency 0, a large head must not shut an empty gate.
		boolean alone = starts && others == 0 && ledger.heap().base() <= threshold * ledger.heap().max();
		return (wanted <= room || alone) ? null : new Objection(Readings.HEAP, Rule.HEAP,
				(ledger.heap().base() + wanted) / ledger.heap().max(), threshold);
	}

	/**
	 * Returns what tasks would take by the collector's own count, once that shows a
	 * nearly full heap. They can take twice their charges, as G1 gives each large array
	 * whole regions.
	 */
	private double measured(MeteredTask task, double bytes, double threshold) {
		LiveHeap heap = task.queue.ledger.heap();
		double full = Math.max(threshold, NEARLY_FULL) * heap.max();
		double step = bytes - task.held();
		// The first reading is the cheaper one.
		double used = (this.machine.usedHeap() + step > full) ? this.machine.usedOutsideEden() + step : 0;
		return (used > full) ? used - heap.base() : 0;
	}

	/**
	 * With no more tasks able to allocate unchecked than the baseline, a queue survives
	 * whatever growth the pool that it replaces would.
	 */
	private static @Nullable Objection growth(MeteredTask task, List<MeteredTask> parked, boolean starts) {
		GatedQueue queue = task.queue;
		long unchecked = task.others(queue.usage, Measure.UNCHECKED);
		if (unchecked < queue.baseline() || task.stated.statesHeap()) {
			return null;
		}
		if (starts) {
			// A kind whose tasks hang lends a quarter of the places to the others.
			long hung = queue.usage.get(Measure.HUNG) - task.kind.usage.get(Measure.HUNG);
			unchecked -= Math.min(hung, (queue.baseline() + 3) / 4);
		}
		else {
			// A woken task is not held for those that may await it, or by other kinds.
			unchecked -= parked.stream().filter((other) -> other.queue.equals(queue) && other.mayAwait(task)).count();
			unchecked = (task.others(task.kind.usage, Measure.UNCHECKED) > 0) ? unchecked : 0;
		}
		return (unchecked < queue.baseline()) ? null
				: new Objection(Objection.CONCURRENCY, Rule.GROWTH, (double) unchecked, queue.baseline());
	}

	private @Nullable Objection cpuToStart(MeteredTask head, double threshold, long now) {
		GatedQueue queue = head.queue;
		double cores = this.machine.cores();
		double busy = busyCores(queue);
		// Some must be in their waits while the woken ones compute, or the cores run dry.
		if (2 * head.kind.usage.get(Measure.AWAITS_TURN) > head.kind.running.get()) {
			return new Objection(Readings.CPU, Rule.WOKEN_FIRST, busy / cores, threshold);
		}
		double wanted = busy;
		if (queue.running.get() < queue.baseline() && !head.stated.statesCores()) {
			// On a pool of threads, long computations would not hold up other methods.
			wanted -= (queue.usage.get(Measure.LONG_MILLICORES) - head.kind.usage.get(Measure.LONG_MILLICORES))
					/ 1000.0;
		}
		if (head.stated.statesCores()) {
			// The head's first core is not counted, or nothing would fit a small quota.
			wanted += Math.min(Math.max(0, head.stated.cores() - 1), threshold * cores / 2);
		}
		else if (queue.settings.minConcurrency() > 0 && queue.usage.get(Measure.MILLICORES) == 0) {
			// The core that min-concurrency guarantees may serve many tasks that wait.
			return null;
		}
		// One more may start if it will wait, or if long tasks have stopped the queue.
		boolean stalled = queue.running.get() > 0 && now - queue.startedAt >= Backstop.PATIENCE;
		wanted -= (stalled || (head.kind.waits() && !head.stated.statesCores())) ? 1 : 0;
		return (wanted < threshold * cores) ? null : new Objection(Readings.CPU, Rule.CPU, busy / cores, threshold);
	}

	/** Only a kind's own tasks count here, as a woken one holds what it has received. */
	private @Nullable Objection cpuToGoOn(MeteredTask task, double threshold, long now) {
		// A reader that waited for a core would keep half a response open.
		if (task.isReading() || task.waitedNanos < SHORT_WAIT_NANOS || task.stated.statesCores()
				|| Math.min(task.stillNanos(now), now - task.kind.resumedAt) >= Backstop.PATIENCE) {
			return null;
		}
		double load = task.others(task.kind.usage, Measure.MILLICORES) / 1000.0 / this.machine.cores();
		boolean othersFirst = !task.isPaused() && task.kind.usage.get(Measure.AWAITS_TURN) > 0;
		return (load >= 1 || othersFirst) ? new Objection(Readings.CPU, Rule.CPU, load, threshold) : null;
	}

	/** Returns the cores that the tasks of all queues and the rest of the process use. */
	double busyCores(GatedQueue queue) {
		return queue.ledger.usage().get(Measure.MILLICORES) / 1000.0 + this.foreign.cores();
	}

}
