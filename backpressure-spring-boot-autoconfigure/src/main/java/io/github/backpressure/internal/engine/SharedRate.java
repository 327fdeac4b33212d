package io.github.backpressure.internal.engine;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.Hold;
import io.github.backpressure.Rate;
import io.github.backpressure.RateStore;
import io.github.backpressure.internal.support.OutOfMemory;
import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/**
 * Reserves a queue's starts in a {@link RateStore}, one at a time and on another thread,
 * so that no worker or caller waits for the store. Any thread may call it.
 */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
final class SharedRate {

	/** A store that has not answered for this long is reported as unavailable. */
	private static final long SILENT_NANOS = TimeUnit.SECONDS.toNanos(1);

	private static final BiConsumer<Listener, Boolean> POSTPONE = (listener, reserved) -> listener.onAnswer(reserved,
			WatchdogTimer.SLOW_NANOS);

	private final RateLimitedLogger failures = RateLimitedLogger.nowAndThen(SharedRate.class);

	@GuardedBy("this")
	private final Deque<Request> requests = new ArrayDeque<>();

	private final String queue;

	private final RateStore store;

	private final LongSupplier clock;

	private final OutOfMemory outOfMemory;

	private final Supplier<String> failure;

	/** Whether a thread is working through the requests. */
	@GuardedBy("this")
	private boolean serving;

	/** The first request since the store last answered, if there has been one. */
	private volatile @Nullable Unanswered unanswered;

	SharedRate(String queue, RateStore store, LongSupplier clock, OutOfMemory outOfMemory) {
		this.queue = queue;
		this.store = store;
		this.clock = clock;
		this.outOfMemory = outOfMemory;
		this.failure = () -> "Queue '" + queue + "' holds its work, as the store of its shared rate has failed";
	}

	/**
	 * Asks for a start. The listener is told once, on another thread.
	 * @param key the key whose rate it is, or null for the queue's own, which goes first
	 */
	synchronized void reserve(Rate rate, long intervalNanos, @Nullable String key, Listener listener) {
		// Bucket4j keeps a bucket's first rate, so another rate needs another name.
		String name = "backpressure:" + this.queue + ":" + rate + ((key != null) ? ":" + key : "");
		Request request = new Request(name, Duration.ofNanos(intervalNanos), listener);
		if (!this.serving) {
			// The caller holds a monitor, under which a pool's lock could pin its thread.
			SharedScheduler.schedule(this::serveSoon, 0);
			this.serving = true;
		}
		if (key != null) {
			this.requests.addLast(request);
		}
		else {
			this.requests.addFirst(request);
		}
	}

	private void serveSoon() {
		if (!SharedScheduler.tryNotify(this::serve)) {
			SharedScheduler.schedule(this::serveSoon, WatchdogTimer.SLOW_NANOS);
		}
	}

	private void serve() {
		for (Request request; (request = next()) != null;) {
			try {
				ask(request);
			}
			catch (Throwable ex) {
				this.outOfMemory.retry(POSTPONE, request.listener(), false);
				// The others would fail too. Those who still have work will ask again.
				while ((request = poll()) != null) {
					this.outOfMemory.retry(POSTPONE, request.listener(), false);
				}
				this.failures.log(Level.WARNING, this.failure, ex);
			}
		}
	}

	private void ask(Request request) {
		if (this.unanswered == null) {
			this.unanswered = new Unanswered(Instant.now(), this.clock.getAsLong());
		}
		long nanos = this.store.reserve(request.name(), request.interval()).toNanos();
		this.unanswered = null;
		request.listener().onAnswer(true, nanos);
	}

	private synchronized @Nullable Request next() {
		this.serving = !this.requests.isEmpty();
		return this.requests.poll();
	}

	private synchronized @Nullable Request poll() {
		return this.requests.poll();
	}

	/** Returns the hold, while the store fails or does not answer. */
	@Nullable Hold hold() {
		Unanswered unanswered = this.unanswered;
		return (unanswered != null && this.clock.getAsLong() - unanswered.nanoTime() >= SILENT_NANOS)
				? new Hold("shared-rate", "store-unavailable", 1, 1, unanswered.since()) : null;
	}

	/** Takes the answer to a request. */
	@FunctionalInterface
	interface Listener {

		/**
		 * Takes the answer.
		 * @param nanos the time until the start if it is reserved, or else until it is
		 * worth asking again
		 */
		void onAnswer(boolean reserved, long nanos);

	}

	private record Request(String name, Duration interval, Listener listener) {
	}

	private record Unanswered(Instant since, long nanoTime) {
	}

}
