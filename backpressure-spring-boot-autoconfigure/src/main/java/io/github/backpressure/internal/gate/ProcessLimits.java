package io.github.backpressure.internal.gate;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.Objection;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.resource.Machine;

/**
 * Limits what a queue takes by having more threads than the pool that it replaces: direct
 * memory, open files, and the heap that threads keep between tasks. The JDK keeps a
 * direct buffer for each thread, as large as the largest array that the thread has read
 * or written through a channel, and applications keep buffers in thread-locals.
 */
final class ProcessLimits {

	/** A window may double before its tasks show what they take. */
	private static final double SHARE = 0.5;

	/** An input, an output, a temporary file and a socket. */
	private static final int FILES_PER_TASK = 4;

	private final Machine machine;

	private final GatedQueue queue;

	private final Budget budget;

	ProcessLimits(Budget budget, GatedQueue queue) {
		this.machine = budget.machine;
		this.budget = budget;
		this.queue = queue;
	}

	/** Returns why no task may start beside so many, or null. */
	@Nullable Objection judge(int running) {
		if (running < this.queue.baseline()) {
			return null;
		}
		double direct = this.machine.directMemoryLoad();
		double files = (double) FILES_PER_TASK * running / this.machine.maxOpenFiles();
		return (Math.max(direct, files) < SHARE) ? null
				: new Objection((direct >= SHARE) ? Rule.DIRECT_MEMORY : "open-files", Rule.PROCESS_LIMIT,
						Math.max(direct, files), SHARE);
	}

	/**
	 * Returns whether a worker may stay after a task, and if so counts what it may keep.
	 * @param others how many other workers the queue has
	 * @param newBytes by how much the task left more than any before it on that thread
	 */
	boolean keepsWorker(int others, double newBytes) {
		LiveHeap heap = this.queue.ledger.heap();
		// What workers keep is taken from the room, so they stop at half of it.
		boolean fits = heap.kept() + newBytes <= this.queue.room() || heap.isNoise(others * newBytes);
		boolean stays = others <= this.queue.baseline() || (fits && this.machine.directMemoryLoad() < SHARE);
		// A larger buffer on each thread would exhaust the heap on a plain pool too.
		if (stays && newBytes > 0 && newBytes * this.queue.baseline() < heap.max()) {
			this.budget.keep(newBytes);
		}
		return stays;
	}

}
