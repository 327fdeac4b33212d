package io.github.backpressure.internal.pressure;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.internal.Daemons;

/** Makes the timers of this package. */
final class Timers {

	private Timers() {
	}

	/** Returns one whose thread starts with its first task. */
	static ScheduledExecutorService named(String name) {
		return new ScheduledThreadPoolExecutor(1, Daemons.named(name), new ThreadPoolExecutor.DiscardPolicy());
	}

	/** Runs a task four times a second, until the timer is shut down. */
	@SuppressWarnings("FutureReturnValueIgnored") // Nothing ends it but the shutdown.
	static void repeat(ScheduledExecutorService timer, Runnable task) {
		timer.scheduleWithFixedDelay(() -> {
			try {
				task.run();
			}
			catch (OutOfMemoryError ex) {
				// A failure would cancel every later run.
			}
		}, 0, 250, TimeUnit.MILLISECONDS);
	}

}
