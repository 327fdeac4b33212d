package io.github.backpressure.internal.support;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

/** Logs a fault that may recur with every task. */
public final class RateLimitedLogger {

	private static final Duration INTERVAL = Duration.ofSeconds(10);

	private static final Duration NEVER = Duration.ofDays(36_500);

	static {
		// Loaded ahead for the callers, since loading a class fails on a full heap.
		Objects.requireNonNull(Level.ERROR);
	}

	private final AtomicLong due = new AtomicLong(System.nanoTime());

	private final Logger logger;

	private final long intervalNanos;

	private final String remark;

	private RateLimitedLogger(Class<?> source, Duration interval, String remark) {
		this.logger = System.getLogger(source.getName());
		this.intervalNanos = interval.toNanos();
		this.remark = remark;
	}

	/** Returns a log for the first occurrence only. */
	public static RateLimitedLogger once(Class<?> source) {
		return new RateLimitedLogger(source, NEVER, " (logged once)");
	}

	/** Returns a log for a fault whose persistence matters. */
	public static RateLimitedLogger nowAndThen(Class<?> source) {
		return new RateLimitedLogger(source, INTERVAL, " (logged at most every " + INTERVAL.toSeconds() + " s)");
	}

	/** Never throws, since the caller may have a future to end. */
	public void log(Level level, Supplier<String> message, @Nullable Throwable cause) {
		long now = System.nanoTime();
		long due = this.due.get();
		if (now - due >= 0 && this.due.compareAndSet(due, now + this.intervalNanos)) {
			try {
				this.logger.log(level, message.get() + this.remark, cause);
			}
			catch (Throwable ex) {
				// In practice a full heap.
			}
		}
	}

}
