package io.github.backpressure.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

import org.jspecify.annotations.Nullable;

/** The wake-up protocol: who may run, and who has promised to look at the backlog. */
final class WorkerSignal {

	/*
	 * A worker needs one of `places` to run a task. At most one worker is the lookout,
	 * which has promised to look at the backlog soon. The invariant: while there is work
	 * and a free place, there is a lookout. So a producer that sees one wakes nobody.
	 *
	 * Whoever makes one of the three conditions true (adds work, gives up a place, steps
	 * down as lookout) does that first, with a volatile write, and then checks the others
	 * and calls. Of two that race, at least one sees the other's write.
	 *
	 * A worker on a run of tiny tasks will be back sooner than another could wake, so it
	 * keeps the watch while it runs them: a sprint. The keeper relieves it if it slows.
	 */

	private static final Object SUMMONING = new Object();

	private final AtomicReference<@Nullable Object> lookout = new AtomicReference<>();

	private final AtomicInteger busy = new AtomicInteger();

	private final BooleanSupplier summon;

	private volatile int places;

	private volatile @Nullable Sprint lastSprint;

	/**
	 * Creates a watch that nobody keeps.
	 * @param places how many workers may run at once
	 * @param summon finds a worker, {@link #appoint appoints} it and wakes it; false if
	 * it cannot, and it must then arrange another call
	 */
	WorkerSignal(int places, BooleanSupplier summon) {
		this.places = places;
		this.summon = summon;
	}

	void call() {
		while (this.lookout.get() == null && hasFreePlace() && this.lookout.compareAndSet(null, SUMMONING)) {
			// The last lookout may have taken the last place since we checked.
			boolean wanted = hasFreePlace();
			boolean summoned = false;
			try {
				summoned = wanted && this.summon.getAsBoolean();
			}
			finally {
				if (!summoned) {
					stepDown(SUMMONING);
				}
			}
			if (wanted) {
				return;
			}
		}
	}

	void appoint(Object worker) {
		this.lookout.compareAndSet(SUMMONING, worker);
	}

	/** Returns whether the worker is the lookout, making it so if there is none. */
	boolean volunteer(Object worker) {
		return this.lookout.get() == worker || this.lookout.compareAndSet(null, worker);
	}

	/**
	 * Ends the holder's watch, if it has it. The caller must then call if there is work.
	 */
	boolean stepDown(Object holder) {
		return this.lookout.get() == holder && this.lookout.compareAndSet(holder, null);
	}

	boolean beginSprint(Sprint sprint) {
		Object holder = this.lookout.get();
		if (holder instanceof Sprint || !this.lookout.compareAndSet(holder, sprint)) {
			return false;
		}
		this.lastSprint = sprint;
		return true;
	}

	/** A hint for producers, which reads nothing that lies near the worker's own data. */
	boolean seemsSprinting() {
		Object holder = this.lookout.get();
		return holder != null && holder == this.lastSprint;
	}

	@Nullable Sprint sprint() {
		return (this.lookout.get() instanceof Sprint sprint) ? sprint : null;
	}

	@Nullable Object holder() {
		return this.lookout.get();
	}

	boolean isKept() {
		return this.lookout.get() != null;
	}

	boolean takePlace() {
		for (int busy; (busy = this.busy.get()) < this.places;) {
			if (this.busy.compareAndSet(busy, busy + 1)) {
				return true;
			}
		}
		return false;
	}

	/** Gives up a place. The caller must then look at the backlog, or call. */
	void leavePlace() {
		this.busy.decrementAndGet();
	}

	boolean hasFreePlace() {
		return this.busy.get() < this.places;
	}

	boolean isOverstaffed() {
		return this.busy.get() > this.places;
	}

	int busy() {
		return this.busy.get();
	}

	void setPlaces(int places) {
		this.places = places;
	}

	/** The watch, as a sprinting worker holds it. */
	static final class Sprint {

		private final Worker worker;

		Sprint(Worker worker) {
			this.worker = worker;
		}

		Worker worker() {
			return this.worker;
		}

	}

}
