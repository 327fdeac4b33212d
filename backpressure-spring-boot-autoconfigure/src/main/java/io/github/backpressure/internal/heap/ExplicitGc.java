package io.github.backpressure.internal.heap;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import io.github.backpressure.internal.Daemons;
import io.github.backpressure.resource.Machine;
import org.jspecify.annotations.Nullable;

/**
 * Runs the library's explicit collections, one at a time, and charges them to one
 * {@link GcBudget}. On the real machine each has a thread of its own, which ends with it.
 * <p>
 * This object's lock guards the budget and the collection in progress. It is never held
 * while a collection runs.
 */
public final class ExplicitGc {

	/** Boxed in advance, as a full heap must not leave a submitter waiting. */
	private static final Long NOT_COLLECTED = -1L;

	private static final ExplicitGc SYSTEM = new ExplicitGc(Machine.system(),
			(collection) -> Daemons.named("backpressure-gc").newThread(collection).start());

	private final Machine machine;

	private final Executor executor;

	private final GcBudget budget;

	private @Nullable CompletableFuture<Long> inProgress;

	ExplicitGc(Machine machine, Executor executor) {
		this.machine = machine;
		this.executor = executor;
		this.budget = new GcBudget(machine.nanoTime());
	}

	/** Returns the JVM's one instance, or a synchronous one for a simulated machine. */
	public static ExplicitGc of(Machine machine) {
		return machine.equals(Machine.system()) ? SYSTEM : new ExplicitGc(machine, Runnable::run);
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
			if (!mayOverdraw && !this.budget.covers(liveBytes, this.machine.nanoTime())) {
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
				this.budget.charge(liveBytes, now - start, now);
			}
			end(result, measured);
		}
	}

	private void end(CompletableFuture<Long> result, Long measured) {
		synchronized (this) {
			this.inProgress = null;
		}
		result.complete(measured);
	}

}
