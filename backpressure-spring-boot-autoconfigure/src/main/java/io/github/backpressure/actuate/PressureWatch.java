package io.github.backpressure.actuate;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.ManagedQueue;

/**
 * Keeps the {@link Pressure} of each queue current. A queue reports only how many
 * refusals there have been, so without a regular look, one of an hour ago would seem new.
 */
public final class PressureWatch implements AutoCloseable {

	private static final Duration PERIOD = Duration.ofSeconds(1);

	private final Map<String, Pressure> pressures = new ConcurrentHashMap<>();

	/** Starts its thread with the first queue. */
	private final ScheduledExecutorService timer;

	private final InstantSource clock;

	public PressureWatch(InstantSource clock) {
		this.clock = clock;
		this.timer = new ScheduledThreadPoolExecutor(1, (task) -> {
			Thread thread = new Thread(null, task, "backpressure-pressure", 0, false);
			thread.setDaemon(true);
			return thread;
		}, new ThreadPoolExecutor.DiscardPolicy());
	}

	/** Looks at a queue every second from now on. */
	@SuppressWarnings("FutureReturnValueIgnored") // Nothing ends it but close().
	public void watch(ManagedQueue queue) {
		this.timer.scheduleWithFixedDelay(() -> look(queue), 0, PERIOD.toMillis(), TimeUnit.MILLISECONDS);
	}

	private void look(ManagedQueue queue) {
		try {
			judge(queue);
		}
		catch (OutOfMemoryError ex) {
			// A failure would cancel every later look.
		}
	}

	/** Judges a queue as it is now. */
	public Pressure.Verdict judge(ManagedQueue queue) {
		return this.pressures.computeIfAbsent(queue.name(), (name) -> new Pressure(this.clock)).judge(queue.usage());
	}

	@Override
	public void close() {
		this.timer.shutdownNow();
	}

}
