package io.github.backpressure.sample;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskRejectedException;

/**
 * Submits many jobs to one executor and follows their futures, so that both executors are
 * counted alike. Jobs that come while others are unfinished join their flood.
 */
final class Flood {

	private static final Log logger = LogFactory.getLog(Flood.class);

	private final LongFunction<CompletableFuture<?>> job;

	private final Set<CompletableFuture<?>> unfinished = Collections.newSetFromMap(new IdentityHashMap<>());

	private int number;

	private int refused;

	private int completed;

	private int failed;

	private int cancelled;

	private long startNanos;

	private long endNanos;

	Flood(LongFunction<CompletableFuture<?>> job) {
		this.job = job;
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	synchronized Answer submit(int count) {
		if (this.unfinished.isEmpty()) {
			begin();
		}
		int accepted = 0;
		for (long photoId = 1; photoId <= count; photoId++) {
			try {
				CompletableFuture<?> future = this.job.apply(photoId);
				accepted++;
				this.unfinished.add(future);
				future.whenComplete((result, failure) -> ended(future, failure));
			}
			catch (TaskRejectedException ex) {
				this.refused++;
			}
		}
		return new Answer(accepted, count - accepted);
	}

	private void begin() {
		this.number++;
		this.refused = 0;
		this.completed = 0;
		this.failed = 0;
		this.cancelled = 0;
		this.startNanos = System.nanoTime();
		this.endNanos = this.startNanos;
	}

	@SuppressWarnings("CollectionUndefinedEquality") // The set goes by identity.
	private synchronized void ended(CompletableFuture<?> future, @Nullable Throwable failure) {
		this.unfinished.remove(future);
		this.endNanos = System.nanoTime();
		if (failure == null) {
			this.completed++;
		}
		else if (future.isCancelled()) {
			this.cancelled++;
		}
		else {
			this.failed++;
			logFailure(failure);
		}
	}

	/** Cancels the unfinished jobs. Those that have started run to their end. */
	void stop() {
		unfinished().forEach((future) -> future.cancel(false));
	}

	private synchronized List<CompletableFuture<?>> unfinished() {
		return List.copyOf(this.unfinished);
	}

	synchronized Progress progress() {
		long nanos = (this.unfinished.isEmpty() ? this.endNanos : System.nanoTime()) - this.startNanos;
		return new Progress(this.number, this.unfinished.size(), this.refused, this.completed, this.failed,
				this.cancelled, TimeUnit.NANOSECONDS.toMillis(nanos));
	}

	/** Spring logs the exception of a {@code void} method only. */
	static void logFailure(@Nullable Throwable failure) {
		if (failure != null && !(failure instanceof CancellationException)) {
			logger.warn("A thumbnail was not made", failure);
		}
	}

	record Answer(int accepted, int refused) {
	}

	/** The latest flood. Its number is 0 before the first. */
	record Progress(int number, int unfinished, int refused, int completed, int failed, int cancelled, long millis) {
	}

}
