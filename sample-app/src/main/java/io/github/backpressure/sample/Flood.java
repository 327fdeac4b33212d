package io.github.backpressure.sample;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.LongStream;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskRejectedException;

/**
 * Submits many jobs to one executor and follows them, so that both executors are counted
 * alike. Jobs that come while others are unfinished join their flood.
 */
final class Flood {

	/*
	 * The monitor guards all state, that of the jobs too. It is not held during a
	 * submission, which may block.
	 */

	private static final Log logger = LogFactory.getLog(Flood.class);

	private final BiFunction<Long, Runnable, CompletableFuture<?>> method;

	/** Jobs that are yet to be submitted are among them. */
	private final Set<Job> unfinished = new HashSet<>();

	private int number;

	private int accepted;

	private int refused;

	private int completed;

	private int failed;

	private int discarded;

	private int cancelled;

	private long startNanos;

	private long endNanos;

	/** The method takes a photo's id, and what it must run when its job starts. */
	Flood(BiFunction<Long, Runnable, CompletableFuture<?>> method) {
		this.method = method;
	}

	/** Returns when each job has been submitted, or the flood has been stopped. */
	Answer submit(int count) {
		int accepted = 0;
		int refused = 0;
		for (Job job : add(count)) {
			try {
				accepted += job.submit() ? 1 : 0;
			}
			catch (TaskRejectedException ex) {
				job.onRefused();
				refused++;
			}
		}
		return new Answer(accepted, refused);
	}

	private synchronized List<Job> add(int count) {
		if (this.unfinished.isEmpty()) {
			begin();
		}
		List<Job> jobs = LongStream.rangeClosed(1, count).mapToObj(Job::new).toList();
		this.unfinished.addAll(jobs);
		return jobs;
	}

	private void begin() {
		this.number++;
		this.accepted = 0;
		this.refused = 0;
		this.completed = 0;
		this.failed = 0;
		this.discarded = 0;
		this.cancelled = 0;
		this.startNanos = System.nanoTime();
		this.endNanos = this.startNanos;
	}

	/** Cancels the jobs that have not started. The others run to their end. */
	void stop() {
		callOffWaitingJobs().forEach((future) -> future.cancel(false));
	}

	private synchronized List<CompletableFuture<?>> callOffWaitingJobs() {
		List<CompletableFuture<?>> futures = new ArrayList<>();
		for (Job job : this.unfinished) {
			job.calledOff = !job.started;
			if (job.calledOff && job.future != null) {
				futures.add(job.future);
			}
		}
		return futures;
	}

	synchronized Progress progress() {
		long nanos = (this.unfinished.isEmpty() ? this.endNanos : System.nanoTime()) - this.startNanos;
		return new Progress(this.number, this.accepted, this.unfinished.size(), this.refused, this.completed,
				this.failed, this.discarded, this.cancelled, TimeUnit.NANOSECONDS.toMillis(nanos));
	}

	/** Spring logs the exception of a {@code void} method only. */
	static void logFailure(@Nullable Throwable failure) {
		if (failure != null && !(failure instanceof CancellationException)) {
			logger.warn("A thumbnail was not made", failure);
		}
	}

	/** A future does not tell whether its job has started, so the job says so itself. */
	private final class Job {

		private final long photoId;

		private @Nullable CompletableFuture<?> future;

		private boolean started;

		private boolean calledOff;

		Job(long photoId) {
			this.photoId = photoId;
		}

		/** Returns false if the job was called off before its turn. */
		@SuppressWarnings("FutureReturnValueIgnored")
		boolean submit() {
			if (isCalledOff()) {
				onEnded(new CancellationException());
				return false;
			}
			CompletableFuture<?> future = Flood.this.method.apply(this.photoId, this::onStart);
			synchronized (Flood.this) {
				this.future = future;
				Flood.this.accepted++;
			}
			future.whenComplete((result, failure) -> onEnded(failure));
			if (isCalledOff()) {
				future.cancel(false);
			}
			return true;
		}

		private boolean isCalledOff() {
			synchronized (Flood.this) {
				return this.calledOff;
			}
		}

		private void onStart() {
			synchronized (Flood.this) {
				if (!this.calledOff) {
					this.started = true;
					return;
				}
				if (this.future != null) {
					// Or the executor would count what is thrown next as a failure.
					this.future.cancel(false);
				}
			}
			throw new CancellationException();
		}

		void onRefused() {
			synchronized (Flood.this) {
				Flood.this.refused++;
				finish();
			}
		}

		private void onEnded(@Nullable Throwable failure) {
			synchronized (Flood.this) {
				if (failure == null) {
					Flood.this.completed++;
				}
				else if (this.calledOff) {
					Flood.this.cancelled++;
				}
				else if (this.started) {
					Flood.this.failed++;
					logFailure(failure);
				}
				else {
					Flood.this.discarded++;
				}
				finish();
			}
		}

		private void finish() {
			Flood.this.unfinished.remove(this);
			Flood.this.endNanos = System.nanoTime();
		}

	}

	record Answer(int accepted, int refused) {
	}

	/**
	 * The latest flood. Its number is 0 before the first. Each job is in one of the
	 * counts from {@code unfinished} to {@code cancelled}. A discarded job never started.
	 */
	record Progress(int number, int accepted, int unfinished, int refused, int completed, int failed, int discarded,
			int cancelled, long millis) {
	}

}
