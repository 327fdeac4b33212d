package io.github.backpressure.internal.support;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.Hold;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what holds a queue, and since when. A queue at its limit starts and holds by
 * turns, so a hold lasts until the backlog is gone or a second passes without objection.
 */
public final class Holds {

	private static final long LAPSE = TimeUnit.SECONDS.toNanos(1);

	private static final long MIN_RECHECK = TimeUnit.MICROSECONDS.toNanos(50);

	/** Well under the lapse, or a held queue would seem free between two looks. */
	private static final long MAX_RECHECK = TimeUnit.MILLISECONDS.toNanos(100);

	@GuardedBy("this")
	private final Map<String, Episode> episodes = new HashMap<>();

	private volatile @Nullable Episode last;

	/** Notes that work is held, and in how many nanoseconds to look again. */
	public synchronized void note(String resource, String rule, double load, double threshold, long recheckNanos,
			long now) {
		this.episodes.values().removeIf((old) -> !old.isAlive(now));
		Episode before = this.episodes.get(resource);
		Hold hold = new Hold(resource, rule, load, threshold, (before != null) ? before.hold().since() : Instant.now());
		Episode episode = new Episode(hold, recheckNanos, (before != null) ? before.beganAt() : now, now);
		this.episodes.put(resource, episode);
		this.last = episode;
	}

	/** Returns for how long the resource of the last objection had been holding. */
	public long lastingNanos() {
		Episode episode = this.last;
		return (episode != null) ? episode.notedAt() - episode.beganAt() : 0;
	}

	public void clear() {
		if (this.last != null) {
			synchronized (this) {
				this.episodes.clear();
				this.last = null;
			}
		}
	}

	public @Nullable Hold current(long now) {
		Episode episode = this.last;
		return (episode != null && episode.isAlive(now)) ? episode.hold() : null;
	}

	public boolean isLastFor(String resource) {
		Episode episode = this.last;
		return episode != null && episode.hold().resource().equals(resource);
	}

	public long recheckNanos() {
		Episode episode = this.last;
		long asked = (episode != null) ? episode.recheckNanos() : 0;
		return Math.max(MIN_RECHECK, Math.min(asked, MAX_RECHECK));
	}

	private record Episode(Hold hold, long recheckNanos, long beganAt, long notedAt) {

		boolean isAlive(long now) {
			return now - this.notedAt < LAPSE;
		}

	}

}
