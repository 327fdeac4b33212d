package io.github.backpressure.internal.heap;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.internal.support.Daemons;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.GarbageCollection;
import org.jspecify.annotations.Nullable;

/**
 * Runs the library's explicit collections, one at a time, and pays for them from a token
 * bucket of time. On the real machine each has a thread of its own, which ends with it.
 * This object's lock guards its fields, and is never held while a collection runs.
 */
public final class ExplicitGc {

	/** The bucket earns one part in so many of the time that passes. */
	private static final int PRICE = 100;

	/**
	 * The bucket starts with, and holds, what this time earns: 300 ms, about the longest
	 * pause that a collector causes in its ordinary work.
	 */
	private static final long SAVING_NANOS = TimeUnit.SECONDS.toNanos(30);

	/** Boxed in advance, as a full heap must not leave a submitter waiting. */
	private static final Long NOT_COLLECTED = -1L;

	private static final ExplicitGc SYSTEM = new ExplicitGc(Machine.system(),
			(collection) -> Daemons.named("backpressure-gc").newThread(collection).start());

	private final Machine machine;

	private final Executor executor;

	/** Until a collection has been timed, a core is taken to move a gigabyte a second. */
	private double nanosPerByte = 1;

	/** The time at which the bucket was, or will be, empty. */
	private long emptyAt;

	private @Nullable CompletableFuture<Long> inProgress;

	ExplicitGc(Machine machine, Executor executor) {
		this.machine = machine;
		this.executor = executor;
		this.emptyAt = machine.nanoTime() - SAVING_NANOS;
	}

	/** Returns the JVM's one instance, or a synchronous one for a simulated machine. */
	public static ExplicitGc of(Machine machine) {
		return machine.equals(Machine.system()) ? SYSTEM : new ExplicitGc(machine, Runnable::run);
	}

	/**
	 * Starts a collection if it could free much that running tasks do not hold. Freed
	 * data counts as live until the old generation is collected, and a JVM whose work is
	 * held may never get to that.
	 * @return whether one runs
	 */
	public boolean refresh(double threshold, long heldByTasks) {
		GarbageCollection last = this.machine.lastCollection();
		long used = (last != null) ? last.usedAfter() : this.machine.usedHeap();
		return used - heldByTasks >= threshold * this.machine.maxHeap() / 3 && request(used, false) != null;
	}

	/**
	 * Starts a collection, or joins the one in progress.
	 * @param liveBytes how much may be live, from which the pause is estimated
	 * @param mayOverdraw whether to start one that the budget does not cover
	 * @return the coming result of {@link Machine#measureLiveHeap()}, or null if the
	 * budget forbids a collection
	 */
	@Nullable CompletableFuture<Long> request(long liveBytes, boolean mayOverdraw) {
		CompletableFuture<Long> result;
		synchronized (this) {
			if (this.inProgress != null) {
				return this.inProgress;
			}
			if (!mayOverdraw && this.machine.nanoTime() - this.emptyAt < price(this.nanosPerByte * liveBytes)) {
				return null;
			}
			result = new CompletableFuture<>();
			this.inProgress = result;
		}
		try {
			this.executor.execute(() -> run(liveBytes, result));
		}
		catch (OutOfMemoryError ex) {
			// No thread could be started.
			end(result, NOT_COLLECTED);
		}
		return result;
	}

	private void run(long liveBytes, CompletableFuture<Long> result) {
		long start = this.machine.nanoTime();
		Long measured = NOT_COLLECTED;
		try {
			measured = this.machine.measureLiveHeap();
		}
		finally {
			long now = this.machine.nanoTime();
			synchronized (this) {
				// A collection that is longer than the bucket holds may be saved up for.
				long price = price((double) (now - start));
				this.emptyAt = now + price - Math.min(now - this.emptyAt, Math.max(SAVING_NANOS, price));
				this.nanosPerByte = (double) (now - start) / Math.max(1, liveBytes);
			}
			end(result, measured);
		}
	}

	/** A request costs a thread and a safepoint even if the JVM ignores it. */
	private static long price(double collectionNanos) {
		return Math.max(TimeUnit.SECONDS.toNanos(1), Math.round(PRICE * collectionNanos));
	}

	private void end(CompletableFuture<Long> result, Long measured) {
		synchronized (this) {
			this.inProgress = null;
		}
		result.complete(measured);
	}

}
