package io.github.backpressure.executor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;

/**
 * {@code invokeAll} and {@code invokeAny} on the executor's own futures. The JDK's go
 * through {@code execute}, where a cancelled task would keep its slot.
 *
 * @param <T> the type of the results
 */
final class Invocations<T extends @Nullable Object> {

	private final List<Callable<T>> tasks;

	private final Function<Callable<T>, CompletableFuture<T>> submitter;

	private final List<Future<T>> futures;

	private final long start = System.nanoTime();

	private final long timeoutNanos;

	Invocations(Collection<? extends Callable<T>> tasks, Function<Callable<T>, CompletableFuture<T>> submitter,
			long timeoutNanos) {
		this.tasks = List.copyOf(tasks);
		this.submitter = submitter;
		this.futures = new ArrayList<>(this.tasks.size());
		this.timeoutNanos = Math.max(0, timeoutNanos);
	}

	List<Future<T>> all() throws InterruptedException {
		try {
			for (Callable<T> task : this.tasks) {
				this.futures.add(isOverdue() ? new CompletableFuture<>() : this.submitter.apply(task));
			}
			// Last first: by the time it ends most others have, so this thread parks
			// once.
			for (int i = this.futures.size() - 1; i >= 0; i--) {
				await(this.futures.get(i));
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

	private void await(Future<T> future) throws InterruptedException, TimeoutException {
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
		try {
			for (int i = 0; i < this.tasks.size() && !first.isDone(); i++) {
				CompletableFuture<T> future = this.submitter.apply(this.tasks.get(i));
				this.futures.add(future);
				var unused = future.whenComplete((value, failure) -> {
					if (failure == null) {
						first.complete(value);
					}
					else if (unfailed.decrementAndGet() == 0) {
						first.completeExceptionally(failure);
					}
				});
			}
			return first.get(nanosLeft(), TimeUnit.NANOSECONDS);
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

	private boolean isOverdue() {
		return this.timeoutNanos != Long.MAX_VALUE && nanosLeft() <= 0;
	}

	private long nanosLeft() {
		return this.timeoutNanos - (System.nanoTime() - this.start);
	}

}
