package io.github.backpressure.internal.engine;

import java.lang.System.Logger.Level;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.internal.support.Daemons;
import io.github.backpressure.internal.support.RateLimitedLogger;

/** The threads that all queues share. They exist only while they have something to do. */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
final class SharedScheduler {

	/*
	 * One thread runs the timers. It waits on the monitor of their set, which needs no
	 * memory; a ScheduledThreadPoolExecutor's thread dies in its wait if the heap is
	 * full. The thread ends under that monitor, and only if the set is empty.
	 */

	private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(5);

	/** Dependent stages that block can take this many threads. */
	private static final int MAX_NOTIFIER_THREADS = 64;

	private static final Executor notifiers = new ThreadPoolExecutor(0, MAX_NOTIFIER_THREADS, KEEP_ALIVE_NANOS,
			TimeUnit.NANOSECONDS, new SynchronousQueue<>(), Daemons.named("backpressure-notifier"));

	private static final RateLimitedLogger failures = RateLimitedLogger.nowAndThen(SharedScheduler.class);

	private static final Supplier<String> FAILURE = () -> "A timer of a queue failed";

	private static final long ORIGIN = System.nanoTime();

	@GuardedBy("itself")
	private static final TreeSet<Timer> timers = new TreeSet<>(
			Comparator.comparingLong(Timer::dueAt).thenComparingLong(Timer::number));

	@GuardedBy("timers")
	private static long lastNumber;

	@GuardedBy("timers")
	private static boolean threadAlive;

	private SharedScheduler() {
	}

	/** Runs a short task of the library's own on the timer thread, after a delay. */
	static Timer schedule(Runnable task, long delayNanos) {
		synchronized (timers) {
			if (!threadAlive) {
				Daemons.named("backpressure-timer").newThread(SharedScheduler::runTimers).start();
				threadAlive = true;
			}
			Timer timer = new Timer(task, now() + Math.min(delayNanos, Long.MAX_VALUE / 2), ++lastNumber);
			timers.add(timer);
			if (timers.first().number() == timer.number()) {
				timers.notifyAll();
			}
			return timer;
		}
	}

	private static long now() {
		return System.nanoTime() - ORIGIN;
	}

	private static void runTimers() {
		while (true) {
			try {
				if (!runNext()) {
					return;
				}
			}
			catch (Throwable ex) {
				failures.log(Level.ERROR, FAILURE, ex);
			}
		}
	}

	/** Waits for a timer and runs it; false if none came within the keep-alive time. */
	private static boolean runNext() throws InterruptedException {
		Timer due;
		synchronized (timers) {
			long idleUntil = now() + KEEP_ALIVE_NANOS;
			for (long left; (left = (timers.isEmpty() ? idleUntil : timers.first().dueAt()) - now()) > 0;) {
				TimeUnit.NANOSECONDS.timedWait(timers, Math.min(left, KEEP_ALIVE_NANOS));
			}
			if (timers.isEmpty()) {
				threadAlive = false;
				return false;
			}
			due = timers.first();
			timers.remove(due);
		}
		due.task().run();
		return true;
	}

	/** Runs the application's code on a notifier thread; false if none can be had. */
	static boolean tryNotify(Runnable task) {
		try {
			notifiers.execute(task);
			return true;
		}
		catch (Throwable ex) {
			return false;
		}
	}

	/** A task that is due at so many nanoseconds after {@link #ORIGIN}. */
	record Timer(Runnable task, long dueAt, long number) {

		void cancel() {
			synchronized (timers) {
				timers.remove(this);
			}
		}

	}

}
