package io.github.backpressure.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

import org.jspecify.annotations.Nullable;

/** The concurrency permits, and the protocol by which workers are woken to use them. */
final class WorkerSignal {

	/*
	 * A worker needs a permit to run a task. At most one worker is the searcher, which
	 * has promised to poll the backlog soon. The invariant: while there is work and a
	 * free permit, there is a searcher. So a producer that sees one wakes nobody, and a
	 * searcher that takes a task wakes the next.
	 *
	 * Whoever makes one of the three conditions true (adds work, releases a permit, steps
	 * down as searcher) does that first, with a volatile write, and then signals. Of two
	 * that race, at least one sees the other's write.
	 */

	/** Holds the searcher's role while a worker is being found for it. */
	private static final Object WAKING = new Object();

	private final AtomicReference<@Nullable Object> searcher = new AtomicReference<>();

	private final AtomicInteger permitsInUse = new AtomicInteger();

	private final BooleanSupplier hasWork;

	private final BooleanSupplier wakeSearcher;

	private volatile int limit;

	private volatile @Nullable Searcher lastBatch;

	/**
	 * Creates a signal without a searcher.
	 * @param limit the number of permits
	 * @param hasWork whether the backlog has work
	 * @param wakeSearcher finds a worker, {@link #appoint appoints} it and wakes it;
	 * false if it cannot, and it must then arrange for another signal
	 */
	WorkerSignal(int limit, BooleanSupplier hasWork, BooleanSupplier wakeSearcher) {
		this.limit = limit;
		this.hasWork = hasWork;
		this.wakeSearcher = wakeSearcher;
	}

	/** Wakes a searcher, if there is none and a permit is free. */
	void signal() {
		while (this.searcher.get() == null && hasFreePermit() && this.searcher.compareAndSet(null, WAKING)) {
			// The last searcher may have taken the last permit since the check.
			boolean wanted = hasFreePermit();
			boolean woken = false;
			try {
				woken = wanted && this.wakeSearcher.getAsBoolean();
			}
			finally {
				if (!woken) {
					this.searcher.compareAndSet(WAKING, null);
				}
			}
			if (wanted) {
				return;
			}
		}
	}

	void signalIfWork() {
		if (this.searcher.get() == null && hasFreePermit() && this.hasWork.getAsBoolean()) {
			signal();
		}
	}

	/** Makes the searcher poll again now, if it is waiting for the gate. */
	void unparkSearcher() {
		Searcher searcher = searcher();
		if (searcher != null) {
			searcher.unpark();
		}
	}

	void appoint(Searcher worker) {
		this.searcher.compareAndSet(WAKING, worker);
	}

	/** Returns whether the worker is the searcher, making it so if there is none. */
	boolean volunteer(Searcher worker) {
		return isSearcher(worker) || this.searcher.compareAndSet(null, worker);
	}

	/** Takes the role from the worker, if it has it. The caller must then signal. */
	void stepDown(Searcher worker) {
		if (isSearcher(worker)) {
			this.searcher.compareAndSet(worker, null);
		}
	}

	/** Makes a batch the searcher, unless another batch is. */
	boolean beginBatch(Searcher batch) {
		Object holder = this.searcher.get();
		if (isBatching() || !this.searcher.compareAndSet(holder, batch)) {
			return false;
		}
		this.lastBatch = batch;
		return true;
	}

	/** Compares references only, so that producers read nothing that a worker writes. */
	boolean isBatching() {
		Searcher batch = this.lastBatch;
		return batch != null && isSearcher(batch);
	}

	boolean isSearcher(Searcher worker) {
		return this.searcher.get() == worker;
	}

	boolean hasSearcher() {
		return this.searcher.get() != null;
	}

	@Nullable Searcher searcher() {
		return (this.searcher.get() instanceof Searcher worker) ? worker : null;
	}

	boolean tryAcquirePermit() {
		for (int inUse; (inUse = this.permitsInUse.get()) < this.limit;) {
			if (this.permitsInUse.compareAndSet(inUse, inUse + 1)) {
				return true;
			}
		}
		return false;
	}

	/** Takes a permit beyond the limit. No task starts until the excess is released. */
	void forcePermit() {
		this.permitsInUse.incrementAndGet();
	}

	/** Releases a permit. The caller must then poll the backlog, or signal. */
	void releasePermit() {
		this.permitsInUse.decrementAndGet();
	}

	boolean hasFreePermit() {
		return this.permitsInUse.get() < this.limit;
	}

	boolean isOverLimit() {
		return this.permitsInUse.get() > this.limit;
	}

	int permitsInUse() {
		return this.permitsInUse.get();
	}

	void setLimit(int limit) {
		this.limit = limit;
	}

	/** A worker in the searcher's role. */
	interface Searcher {

		/** Returns how often it has polled. A stale count costs one needless wake-up. */
		int polls();

		/** Returns the pace below which the watchdog replaces it. */
		long maxNanosPerPoll();

		/** Makes it poll again now, if it is waiting. */
		default void unpark() {
		}

	}

}
