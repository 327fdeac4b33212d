package io.github.backpressure.internal.engine;

import java.util.concurrent.atomic.AtomicLong;

import org.jetbrains.lincheck.datastructures.BooleanGen;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.junit.jupiter.api.Test;

/** Whatever the interleaving, the capacity answers as a plain counter would. */
class CapacityChecks {

	@Test
	void slotsAreExactWhileTheBoundChanges() {
		ModelChecker.exploring(15, 100).sequentialSpecification(Counter.class).check(Resizing.class);
	}

	@Test
	void noSlotIsTakenAfterClosing() {
		ModelChecker.exploring(15, 60).actorsBefore(0).sequentialSpecification(Counter.class).check(Closing.class);
	}

	public static class Slots {

		final AtomicLong freed = new AtomicLong();

		final Capacity capacity = new Capacity(3, this.freed::get, () -> 8);

		@Operation
		public long take() {
			return Math.min(0, this.capacity.tryTake(false));
		}

		@Operation
		public boolean free() {
			for (long freed; (freed = this.freed.get()) < this.capacity.taken();) {
				if (this.freed.compareAndSet(freed, freed + 1)) {
					return true;
				}
			}
			return false;
		}

	}

	public static class Resizing extends Slots {

		@Operation(nonParallelGroup = "operator")
		public void resize(@Param(gen = IntGen.class, conf = "1:3") int bound) {
			this.capacity.resize(bound);
		}

	}

	public static class Closing extends Slots {

		@Operation
		public long takeForFollowUp() {
			return Math.min(0, this.capacity.tryTake(true));
		}

		@Operation
		public void close(@Param(gen = BooleanGen.class) boolean followUpsAllowed) {
			this.capacity.close(followUpsAllowed);
		}

	}

	public static class Counter {

		private int bound = 3;

		private int used;

		private boolean closed;

		private boolean closedToFollowUps;

		public long take() {
			return this.closed ? Capacity.CLOSED : takeForFollowUp();
		}

		public long takeForFollowUp() {
			if (this.closedToFollowUps || this.used >= this.bound) {
				return this.closedToFollowUps ? Capacity.CLOSED : Capacity.FULL;
			}
			this.used++;
			return 0;
		}

		public boolean free() {
			boolean any = this.used > 0;
			this.used -= any ? 1 : 0;
			return any;
		}

		public void resize(int bound) {
			this.bound = bound;
		}

		public void close(boolean followUpsAllowed) {
			this.closed = true;
			this.closedToFollowUps |= !followUpsAllowed;
		}

	}

}
