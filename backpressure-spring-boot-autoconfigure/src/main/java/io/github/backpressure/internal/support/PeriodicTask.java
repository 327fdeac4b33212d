package io.github.backpressure.internal.support;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

/**
 * Repeats a task on a daemon thread of its own, whatever the task throws. The wait
 * between runs allocates nothing. That of a {@code ScheduledThreadPoolExecutor} does, so
 * a full heap ends its thread.
 */
public final class PeriodicTask {

	/** Resolved ahead, since loading a class fails on a full heap. */
	private static final Level FAILURE_LEVEL = Level.ERROR;

	private final RateLimitedLogger failures = RateLimitedLogger.once(PeriodicTask.class);

	private final Supplier<String> failureMessage;

	private final String threadName;

	private final long delayNanos;

	private final Runnable task;

	private volatile @Nullable Thread thread;

	/** Creates a task that waits for the given delay before each run. */
	public PeriodicTask(String threadName, Duration delay, Runnable task) {
		this.threadName = threadName;
		this.delayNanos = delay.toNanos();
		this.task = task;
		this.failureMessage = () -> "A run of " + threadName + " failed; later runs go ahead";
	}

	/** Starts the thread, unless it has started. */
	public synchronized void start() {
		if (this.thread == null) {
			Thread thread = Daemons.named(this.threadName).newThread(this::loop);
			thread.start();
			this.thread = thread;
		}
	}

	/** Interrupts the thread, and lets no further run begin. It can start again. */
	public synchronized void stop() {
		Thread thread = this.thread;
		this.thread = null;
		if (thread != null) {
			thread.interrupt();
			LockSupport.unpark(thread);
		}
	}

	/** Cuts the current or the next delay short. */
	public void wake() {
		LockSupport.unpark(this.thread);
	}

	public boolean isStarted() {
		return this.thread != null;
	}

	/** Returns whether the caller is this task's thread, and has not been stopped. */
	public synchronized boolean isCurrentThread() {
		return Thread.currentThread().equals(this.thread);
	}

	private void loop() {
		while (isCurrentThread()) {
			try {
				// An interrupt would make the wait spin; only stop() ends the thread.
				Thread.interrupted();
				LockSupport.parkNanos(this, this.delayNanos);
				if (isCurrentThread()) {
					OutOfMemory.tolerate(this.task);
				}
			}
			catch (Throwable ex) {
				this.failures.log(FAILURE_LEVEL, this.failureMessage, ex);
			}
		}
	}

}
