package io.github.backpressure.executor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;

import io.github.backpressure.internal.engine.Dispatcher;
import org.jspecify.annotations.Nullable;

/**
 * {@code invokeAll} and {@code invokeAny} on the executor's own futures. The JDK's go
 * through {@code execute}, where a cancelled task would keep its slot.
 *
 * @param <T> the type of the results
 */
final class Invocations<T extends @Nullable Object> {

	private final List<Callable<T>> tasks;

	/** Submits a task, and waits for room for at most the given nanoseconds. */
	private final BiFunction<Callable<T>, Long, CompletableFuture<T>> submitter;

	private final List<Future<T>> futures;

	private final long start = System.nanoTime();

	private final long timeoutNanos;

	Invocations(Collection<? extends Callable<T>> tasks, BiFunction<Callable<T>, Long, CompletableFuture<T>> submitter,
			long timeoutNanos) {
		this.tasks = List.copyOf(tasks);
		this.submitter = submitter;
		this.futures = new ArrayList<>(this.tasks.size());
		this.timeoutNanos = Math.max(0, timeoutNanos);
	}

	List<Future<T>> all() throws InterruptedException {
		try {
			for (Callable<T> task : this.tasks) {
				this.futures.add(submitInTime(task));
			}
			// Last first, so that this thread parks once. A worker waits in order, as the
			// child that it waits for may start in its stead.
			boolean inOrder = Dispatcher.isWorkerThread();
			for (int i = 0, size = this.futures.size(); i < size; i++) {
				await(this.futures.get(inOrder ? i : size - 1 - i));
			}
		}
		catch (TimeoutException ex) {
			// The contract is to cancel what is left, and return.
		}
		finally {
			cancelUnfinished();
		}
		return this.futures;
	}

	/** Returns a future that never ends if the time runs out before there is room. */
	private CompletableFuture<T> submitInTime(Callable<T> task) {
		long nanosLeft = nanosLeft();
		try {
			return (nanosLeft > 0) ? this.submitter.apply(task, nanosLeft) : new CompletableFuture<>();
		}
		catch (RejectedExecutionException ex) {
			if (nanosLeft() > 0) {
				throw ex;
			}
			return new CompletableFuture<>();
		}
	}

	private void await(Future<?> future) throws InterruptedException, TimeoutException {
		try {
			if (!future.isDone()) {
				future.get(nanosLeft(), TimeUnit.NANOSECONDS);
			}
		}
		catch (ExecutionException | CancellationException ex) {
			// The caller reads the failure from the future.
		}
	}

	T any() throws InterruptedException, ExecutionException, TimeoutException {
		if (this.tasks.isEmpty()) {
			throw new IllegalArgumentException("invokeAny needs at least one task");
		}
		CompletableFuture<T> first = new CompletableFuture<>();
		AtomicInteger unfailed = new AtomicInteger(this.tasks.size());
		CompletableFuture<?>[] stages = new CompletableFuture<?>[this.tasks.size()];
		try {
			for (int i = 0; i < stages.length && !first.isDone(); i++) {
				CompletableFuture<T> future = submitInTime(this.tasks.get(i));
				this.futures.add(future);
				stages[i] = future.whenComplete((value, failure) -> {
					if (failure == null) {
						first.complete(value);
					}
					else if (unfailed.decrementAndGet() == 0) {
						first.completeExceptionally(failure);
					}
				});
			}
			if (!first.isDone()) {
				// Unlike a wait on `first` alone, this provably depends on the tasks.
				await(CompletableFuture.anyOf(first, CompletableFuture.allOf(stages)));
			}
			return first.get();
		}
		catch (CancellationException ex) {
			throw new ExecutionException(ex);
		}
		finally {
			cancelUnfinished();
		}
	}

	/** Last first, so that a freed worker does not start one that is about to go. */
	private void cancelUnfinished() {
		for (int i = this.futures.size() - 1; i >= 0; i--) {
			if (!this.futures.get(i).isDone()) {
				this.futures.get(i).cancel(true);
			}
		}
	}

	private long nanosLeft() {
		return (this.timeoutNanos != Long.MAX_VALUE) ? this.timeoutNanos - (System.nanoTime() - this.start)
				: Long.MAX_VALUE;
	}

}
