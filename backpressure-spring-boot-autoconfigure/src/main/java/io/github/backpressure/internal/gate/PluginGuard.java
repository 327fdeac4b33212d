package io.github.backpressure.internal.gate;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/**
 * Calls a plug-in from one thread at a time, and answers null for it when it throws or
 * hangs. A hang costs the one thread that is caught in it.
 */
final class PluginGuard {

	/** Many short waits, so that one long garbage collection does not pass for a hang. */
	private static final int WAITS = 100;

	private static final long WAIT_MILLIS = 10;

	private final ReentrantLock turn = new ReentrantLock();

	private final RateLimitedLogger faults = RateLimitedLogger.once(PluginGuard.class);

	private final String subject;

	private final boolean trusted;

	private volatile boolean hanging;

	/**
	 * Creates a guard.
	 * @param subject what to call the plug-in in the log
	 * @param trusted whether it is the library's own, which is waited for however long
	 */
	PluginGuard(String subject, boolean trusted) {
		this.subject = subject;
		this.trusted = trusted;
	}

	<T> @Nullable T call(Supplier<@Nullable T> plugin) {
		if (this.trusted) {
			synchronized (this) {
				return attempt(plugin);
			}
		}
		if (!awaitTurn()) {
			return null;
		}
		try {
			return attempt(plugin);
		}
		finally {
			this.hanging = false;
			this.turn.unlock();
		}
	}

	private <T> @Nullable T attempt(Supplier<@Nullable T> plugin) {
		try {
			return plugin.get();
		}
		catch (OutOfMemoryError ex) {
			// A full heap is the worst moment to open the gate; the caller tries again.
			throw ex;
		}
		catch (Throwable ex) {
			report("failed", ex);
			return null;
		}
	}

	private boolean awaitTurn() {
		boolean interrupted = false;
		boolean acquired = this.turn.tryLock();
		for (int wait = 0; !acquired && !this.hanging && wait < WAITS; wait++) {
			try {
				acquired = this.turn.tryLock(WAIT_MILLIS, TimeUnit.MILLISECONDS);
			}
			catch (InterruptedException ex) {
				interrupted = true;
			}
		}
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
		if (!acquired) {
			this.hanging = true;
			report("has not answered for a second", null);
		}
		return acquired;
	}

	private void report(String problem, @Nullable Throwable cause) {
		this.faults.log(Level.WARNING, () -> this.subject + " " + problem + ", and holds nothing back meanwhile",
				cause);
	}

}
