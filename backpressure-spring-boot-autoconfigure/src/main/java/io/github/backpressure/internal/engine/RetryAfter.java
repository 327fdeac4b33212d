package io.github.backpressure.internal.engine;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import io.github.backpressure.Hold;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import org.jspecify.annotations.Nullable;

/**
 * The keys and hosts for which a service has asked a queue's tasks to wait. A key's
 * queued tasks stay in the backlog. A host is known only once a task calls it, so that
 * task waits on its thread. Any thread may call this.
 */
final class RetryAfter {

	/** A task may wait this long with a lock or a connection. The next call asks anew. */
	private static final Duration LONGEST = Duration.ofMinutes(1);

	/** When each wait ends, on the queue's clock. A timer removes it then. */
	private final Map<Scope, Long> ends = new ConcurrentHashMap<>();

	/** How many tasks of each kind are waiting for a host. */
	private final Map<String, Integer> waiting = new ConcurrentHashMap<>();

	private final Supplier<QueueSettings> settings;

	private final KeyLimits keys;

	private final RateLimiter rate;

	private final Timings timings;

	/** The hold, until the last wait ends. Written under this object's monitor. */
	private volatile @Nullable Episode episode;

	RetryAfter(Supplier<QueueSettings> settings, KeyLimits keys, RateLimiter rate, Timings timings) {
		this.settings = settings;
		this.keys = keys;
		this.rate = rate;
		this.timings = timings;
	}

	boolean isObeyed() {
		QueueSettings settings = this.settings.get();
		return settings.hasRate() || (settings.type() == QueueType.RESOURCE_CONSTRAINING && !settings.observeOnly());
	}

	/** Holds back a scope's calls, unless they are held back for longer already. */
	synchronized void begin(Scope scope, Duration asked) {
		if (asked.isNegative() || asked.isZero()) {
			return;
		}
		long nanos = ((asked.compareTo(LONGEST) < 0) ? asked : LONGEST).toNanos();
		long end = this.timings.nanoTime() + nanos;
		SharedScheduler.schedule(() -> this.ends.remove(scope, end), nanos);
		this.ends.merge(scope, end, RetryAfter::later);
		if (scope.isKey()) {
			this.keys.postpone(scope.name(), nanos);
		}
		Episode before = current();
		this.episode = (before != null) ? new Episode(before.hold(), later(before.end(), end))
				: new Episode(new Hold(KeyLimits.RETRY_AFTER, KeyLimits.RETRY_AFTER, 1, 1, Instant.now()), end);
	}

	private static long later(long time, long other) {
		return (other - time > 0) ? other : time;
	}

	/** Returns the nanoseconds for which a scope's calls are still held back. */
	long nanosLeft(Scope scope) {
		Long end = this.ends.get(scope);
		return (end != null) ? Math.max(0, end - this.timings.nanoTime()) : 0;
	}

	/** Waits until a task may call, within the rate, as others have waited with it. */
	void await(Scope scope, String kind) throws InterruptedException {
		if (!scope.isKey()) {
			this.waiting.merge(kind, 1, Integer::sum);
		}
		try {
			for (long left; (left = nanosLeft(scope)) > 0 || this.rate.holds() || !this.rate.tryAcquire();) {
				LockSupport.parkNanos(this, (left > 0) ? Math.min(left, WatchdogTimer.SLOW_NANOS)
						: Math.min(this.rate.recheckNanos(), WatchdogTimer.STEADY_NANOS));
				if (Thread.interrupted()) {
					throw new InterruptedException();
				}
			}
		}
		finally {
			if (!scope.isKey()) {
				this.waiting.computeIfPresent(kind, (any, tasks) -> (tasks > 1) ? tasks - 1 : null);
			}
		}
	}

	/** Returns whether an entry would likely take the last worker, only to wait on it. */
	boolean wouldBlockLastWorker(Entry<?> entry) {
		return !this.waiting.isEmpty() && !(entry instanceof ChannelEntry)
				&& this.waiting.containsKey(entry.profile.kind())
				&& this.waiting.values().stream().mapToInt(Integer::intValue).sum() + 1 >= this.settings.get()
					.maxConcurrency();
	}

	/** Returns the hold, while any key or host is held back. */
	@Nullable Hold hold() {
		Episode episode = current();
		return (episode != null) ? episode.hold() : null;
	}

	private @Nullable Episode current() {
		Episode episode = this.episode;
		return (episode != null && episode.end() - this.timings.nanoTime() > 0) ? episode : null;
	}

	/** The calls of a key's tasks, or those that tasks without a key make to a host. */
	record Scope(String name, boolean isKey) {
	}

	private record Episode(Hold hold, long end) {
	}

}
