package io.github.backpressure.bench.handoff;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * One producer's tasks. Each marks a cache line of its own, because a shared counter
 * would cost as much as the fastest hand-off.
 */
@State(Scope.Thread)
public class Burst {

	private static final int LONGS_PER_LINE = 8;

	@Param("2000")
	public int burst;

	private AtomicLongArray marks;

	List<Runnable> tasks;

	List<Callable<Object>> callables;

	@Setup
	public void prepare() {
		AtomicLongArray marks = new AtomicLongArray(this.burst * LONGS_PER_LINE);
		this.marks = marks;
		this.tasks = IntStream.range(0, this.burst)
			.<Runnable>mapToObj((task) -> () -> marks.setRelease(task * LONGS_PER_LINE, 1))
			.toList();
		this.callables = this.tasks.stream().map(Executors::callable).toList();
	}

	/** Waits for every task, the last first, so as to stay off the workers' lines. */
	@SuppressWarnings("ThreadPriorityCheck") // Parking would add a wake-up to every
												// burst.
	void await() {
		for (int mark = this.marks.length() - LONGS_PER_LINE; mark >= 0; mark -= LONGS_PER_LINE) {
			while (this.marks.getAcquire(mark) == 0) {
				Thread.yield();
			}
			this.marks.setPlain(mark, 0);
		}
	}

}
