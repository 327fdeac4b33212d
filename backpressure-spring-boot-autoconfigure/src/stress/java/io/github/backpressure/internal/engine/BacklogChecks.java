package io.github.backpressure.internal.engine;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

import io.github.backpressure.QueueOrder;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.support.OutOfMemory;
import org.jetbrains.lincheck.datastructures.BooleanGen;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.junit.jupiter.api.Test;

/** The inbox and the deques together answer as one queue would. */
class BacklogChecks {

	private static final TaskProfile ANY = new TaskProfile("any", 0, null);

	@Test
	void itemsLeaveOnceAndInOrder() {
		ModelChecker.exploring(3, 40).actorsPerThread(2).sequentialSpecification(PlainQueue.class).check(Traffic.class);
	}

	@Test
	void workInTransitIsNeverOverlooked() {
		ModelChecker.exploring(1, 100)
			.iterations(1)
			.actorsBefore(0)
			.actorsPerThread(1)
			.actorsAfter(0)
			.check(Staging.class);
	}

	private static Backlog newBacklog() {
		return new Backlog(QueueOrder.FIFO, new KeyLimits(QueueOrder.FIFO, System::nanoTime, null, (key) -> false, () -> {
}), (task) -> new PlainEntry(null, task, task, ANY), new OutOfMemory());
	}

	private static final class Task implements Runnable {

		private final int number;

		Task(int number) {
			this.number = number;
		}

		@Override
		public void run() {
		}

		static Integer numberOf(Object item) {
			Object task = (item instanceof Entry<?> entry) ? entry.handle() : item;
			return (task != null) ? ((Task) task).number : null;
		}

	}

	public static class Traffic {

		private final Backlog backlog = newBacklog();

		public Traffic() {
			PlainQueue.AT_FIRST.forEach((number) -> this.backlog.add(new Task(number)));
		}

		@Operation
		public void add(@Param(gen = IntGen.class) int number) {
			this.backlog.add(new Task(number));
		}

		@Operation
		public Integer poll() {
			return Task.numberOf(this.backlog.pollIf((any) -> true));
		}

		@Operation
		public Integer pollBare() {
			return Task.numberOf(this.backlog.pollBare(Task.class));
		}

		@Operation
		public Integer drainNext() {
			return Task.numberOf(this.backlog.drainNext());
		}

		@Operation
		public void setPaused(@Param(gen = BooleanGen.class) boolean paused) {
			this.backlog.setPaused(paused);
		}

		@Operation
		public List<Integer> removeAll() {
			return this.backlog.removeAll((any) -> true).stream().map(Task::numberOf).toList();
		}

	}

	public static class PlainQueue {

		static final List<Integer> AT_FIRST = List.of(101, 102, 103, 104);

		private final Queue<Integer> numbers = new ArrayDeque<>(AT_FIRST);

		private boolean paused;

		public void add(int number) {
			this.numbers.add(number);
		}

		public Integer poll() {
			return this.paused ? null : drainNext();
		}

		public Integer pollBare() {
			return poll();
		}

		public Integer drainNext() {
			return this.numbers.poll();
		}

		public void setPaused(boolean paused) {
			this.paused = paused;
		}

		public List<Integer> removeAll() {
			List<Integer> all = List.copyOf(this.numbers);
			this.numbers.clear();
			return all;
		}

	}

	/** One item, which is moved and never taken. */
	public static class Staging {

		private final Backlog backlog = newBacklog();

		public Staging() {
			this.backlog.add(new Task(1));
		}

		@Operation(nonParallelGroup = "watcher")
		public boolean hasWork() {
			return this.backlog.hasWork();
		}

		@Operation(nonParallelGroup = "mover")
		public void stage() {
			this.backlog.removeAll((any) -> false);
		}

	}

}
