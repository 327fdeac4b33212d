package io.github.backpressure.internal.engine;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

import io.github.backpressure.QueueOrder;
import org.jetbrains.lincheck.datastructures.BooleanGen;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.junit.jupiter.api.Test;

/** Inbox, tray and lanes together answer as one queue would. */
class BacklogChecks {

	@Test
	void itemsLeaveOnceAndInOrder() {
		ModelChecker.exploring(3, 40).actorsPerThread(2).sequentialSpecification(PlainQueue.class).check(Traffic.class);
	}

	@Test
	void theTrayIsTakenBackFromUnderASprint() {
		duel().actorsAfter(2).sequentialSpecification(PlainQueue.class).check(TakingBack.class);
	}

	@Test
	void workInTransitIsNeverOverlooked() {
		duel().actorsAfter(0).check(SettingOut.class);
		duel().actorsAfter(0).check(Staging.class);
	}

	/** One scenario: the two operations of a class, each on a thread of its own. */
	private static ModelCheckingOptions duel() {
		return ModelChecker.exploring(1, 100).iterations(1).actorsBefore(0).actorsPerThread(1);
	}

	public static class Traffic {

		private final Backlog backlog = new Backlog(QueueOrder.FIFO);

		public Traffic() {
			PlainQueue.AT_FIRST.forEach(this.backlog::add);
		}

		@Operation
		public void add(@Param(gen = IntGen.class) int item) {
			this.backlog.add(item);
		}

		@Operation
		public Object poll() {
			return this.backlog.poll();
		}

		/** A sprint may come back empty-handed, and its worker then looks again. */
		@Operation
		public Object sprint() {
			Object item = this.backlog.pollInSprint((any) -> true);
			return (item != null) ? item : this.backlog.poll();
		}

		@Operation
		public void setPaused(@Param(gen = BooleanGen.class) boolean paused) {
			this.backlog.setPaused(paused);
		}

		@Operation
		public List<Object> removeAll() {
			return this.backlog.removeAll((any) -> true);
		}

	}

	public static class PlainQueue {

		static final List<Object> AT_FIRST = List.of(101, 102, 103, 104);

		private final Queue<Object> items = new ArrayDeque<>(AT_FIRST);

		private boolean paused;

		public void add(int item) {
			this.items.add(item);
		}

		public Object poll() {
			return this.paused ? null : this.items.poll();
		}

		public Object sprint() {
			return poll();
		}

		public void setPaused(boolean paused) {
			this.paused = paused;
		}

		public List<Object> removeAll() {
			List<Object> all = List.copyOf(this.items);
			this.items.clear();
			return all;
		}

	}

	public static class TakingBack {

		private final Traffic traffic = new Traffic();

		public TakingBack() {
			this.traffic.backlog.pollInSprint((any) -> false);
		}

		@Operation(nonParallelGroup = "sprinter")
		public Object sprint() {
			return this.traffic.sprint();
		}

		@Operation(nonParallelGroup = "other")
		public Object poll() {
			return this.traffic.poll();
		}

	}

	/** One item, which is moved and never taken. */
	public abstract static class Transit {

		final Backlog backlog = new Backlog(QueueOrder.FIFO);

		Transit() {
			this.backlog.add("work");
		}

		@Operation(nonParallelGroup = "watcher")
		public boolean hasWork() {
			return this.backlog.hasWork();
		}

	}

	public static class SettingOut extends Transit {

		@Operation(nonParallelGroup = "mover")
		public void setOut() {
			this.backlog.pollInSprint((any) -> false);
		}

	}

	public static class Staging extends Transit {

		@Operation(nonParallelGroup = "mover")
		public void stage() {
			this.backlog.removeAll((any) -> false);
		}

	}

}
