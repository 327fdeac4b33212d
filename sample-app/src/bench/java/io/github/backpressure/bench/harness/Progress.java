package io.github.backpressure.bench.harness;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

/** Follows the jobs of a measured JVM, and tells a slow run from one that lost work. */
public final class Progress {

	private static final int STALL_SECONDS = 10;

	/** A JVM that only polls and records meters uses less of a core than this. */
	private static final Duration BUSY_CPU_A_SECOND = Duration.ofMillis(100);

	private static final AtomicInteger completed = new AtomicInteger();

	private static final AtomicInteger planned = new AtomicInteger();

	private static final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

	private static final AtomicInteger waiting = new AtomicInteger();

	private Progress() {
	}

	/** Makes a measurement, and ends the JVM if that takes over so many seconds. */
	public static Result within(double seconds, Supplier<Result> measurement) {
		ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
		timer.schedule(() -> soFar(seconds).exit(), (long) (seconds * 1000), TimeUnit.MILLISECONDS);
		try {
			return measurement.get();
		}
		finally {
			timer.shutdownNow();
		}
	}

	/** Submits jobs at once and in order, and gives the seconds until all ended well. */
	public static <T> Result timed(List<T> jobs, Function<T, CompletableFuture<?>> submit) {
		planned.set(jobs.size());
		completed.set(0);
		Duration cpuAtStart = cpuTime();
		long start = System.nanoTime();
		List<? extends CompletableFuture<?>> futures = jobs.stream()
			.map((job) -> submit.apply(job).whenComplete((value, failure) -> count(failure)))
			.toList();
		awaitEnd(futures);
		double seconds = (System.nanoTime() - start) / 1e9;
		double cores = cpuTime().minus(cpuAtStart).toNanos() / 1e9 / seconds;
		long open = futures.stream().filter((future) -> !future.isDone()).count();
		if (!failures.isEmpty()) {
			return lost();
		}
		return (open > 0) ? Result.failed("stalled with " + open + " jobs left")
				: Result.of(Map.of(Metric.SECONDS.name(), seconds, Metric.BUSY_CORES.name(), cores));
	}

	/**
	 * Waits until all jobs have ended or the run has stalled. It has stalled if for 10 s
	 * no job ended, none was in a {@linkplain #waiting wait of its own}, and the JVM was
	 * idle.
	 */
	public static void awaitEnd(List<? extends CompletableFuture<?>> futures) {
		CompletableFuture<Void> all = CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
		long endedBefore = 0;
		int quietSeconds = 0;
		while (!all.isDone() && quietSeconds < STALL_SECONDS) {
			Duration cpuBefore = cpuTime();
			all.exceptionally((failure) -> null).completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
			long ended = all.isDone() ? futures.size() : futures.stream().filter(CompletableFuture::isDone).count();
			boolean busy = waiting.get() > 0 || cpuTime().minus(cpuBefore).compareTo(BUSY_CPU_A_SECOND) > 0;
			quietSeconds = (busy || ended > endedBefore) ? 0 : quietSeconds + 1;
			endedBefore = ended;
		}
	}

	/** Runs a wait that is part of a job, and so is no stall however long it takes. */
	public static void waiting(Runnable wait) {
		waiting.incrementAndGet();
		wait.run();
		waiting.decrementAndGet();
	}

	/** Returns the result of a run that is stopped now. */
	private static Result soFar(double seconds) {
		return failures.isEmpty()
				? Result.cutOff("at %s s with %s of %s jobs done".formatted(Series.format(seconds), completed, planned))
				: lost();
	}

	private static void count(@Nullable Throwable failure) {
		if (failure == null) {
			completed.incrementAndGet();
		}
		else {
			failures.add((failure.getCause() != null) ? failure.getCause() : failure);
		}
	}

	private static Result lost() {
		return Result.failed("%d jobs lost, the first to %s".formatted(failures.size(),
				failures.element().getClass().getSimpleName()));
	}

	private static Duration cpuTime() {
		return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
	}

}
