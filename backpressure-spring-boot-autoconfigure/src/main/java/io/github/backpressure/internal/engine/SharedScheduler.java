package io.github.backpressure.internal.engine;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.internal.Daemons;

/** The threads that all queues share. They exist only while they have something to do. */
final class SharedScheduler {

	private static final long KEEP_ALIVE_SECONDS = 5;

	/**
	 * Dependent stages that block can take this many threads; then their senders wait.
	 */
	private static final int MAX_SPARE_THREADS = 64;

	static final int MEMORY_ATTEMPTS = 500;

	private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(1,
			Daemons.named("backpressure-keeper"));

	private static final Executor SPARE = new ThreadPoolExecutor(0, MAX_SPARE_THREADS, KEEP_ALIVE_SECONDS,
			TimeUnit.SECONDS, new SynchronousQueue<>(), Daemons.named("backpressure-notifier"));

	static {
		TIMER.setRemoveOnCancelPolicy(true);
		TIMER.setKeepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS);
		TIMER.allowCoreThreadTimeOut(true);
	}

	private SharedScheduler() {
	}

	/** Runs a short chore of the library's own on the one timer thread. */
	static Future<?> schedule(Runnable chore, long delayNanos) {
		return TIMER.schedule(chore, delayNanos, TimeUnit.NANOSECONDS);
	}

	/**
	 * Runs the application's code on a spare thread; false if there is none to be had.
	 */
	static boolean tryAside(Runnable chore) {
		try {
			SPARE.execute(chore);
			return true;
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			return false;
		}
	}

	/**
	 * Waits for a full heap to ease before a step that must not be lost is tried again.
	 */
	static void awaitMemory(OutOfMemoryError failure, int attempt) {
		if (attempt >= MEMORY_ATTEMPTS) {
			throw failure;
		}
		LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
	}

}
