package io.github.backpressure.constraint;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.Hold;

/**
 * Remembers what holds a queue, and since when. A gate at its limit admits and holds by
 * turns, so a hold lasts until the backlog is gone or a second passes without objection.
 */
final class Holds {

	private static final long LAPSE = TimeUnit.SECONDS.toNanos(1);

	private static final long MIN_RECHECK = TimeUnit.MICROSECONDS.toNanos(50);

	/** Well under the lapse, or a held queue would seem free between two looks. */
	private static final long MAX_RECHECK = TimeUnit.MILLISECONDS.toNanos(100);

	/** Guarded by this. */
	private final Map<String, Episode> episodes = new HashMap<>();

	private volatile @Nullable Episode last;

	synchronized void note(Objection objection, long now) {
		Episode before = this.episodes.get(objection.resource());
		Episode episode;
		if (before != null && before.isAlive(now)) {
			episode = new Episode(objection, before.since(), before.beganAt(), now);
		}
		else {
			this.episodes.values().removeIf((old) -> !old.isAlive(now));
			episode = new Episode(objection, Instant.now(), now, now);
		}
		this.episodes.put(objection.resource(), episode);
		this.last = episode;
	}

	/** Returns for how long the resource of the last objection had been holding. */
	long lastingNanos() {
		Episode episode = this.last;
		return (episode != null) ? episode.notedAt() - episode.beganAt() : 0;
	}

	void clear() {
		if (this.last != null) {
			synchronized (this) {
				this.episodes.clear();
				this.last = null;
			}
		}
	}

	@Nullable Hold current(long now) {
		Episode episode = this.last;
		if (episode == null || !episode.isAlive(now)) {
			return null;
		}
		Objection objection = episode.objection();
		return new Hold(objection.resource(), objection.rule(), objection.load(), objection.threshold(),
				episode.since());
	}

	boolean isLastFor(String resource) {
		Episode episode = this.last;
		return episode != null && episode.objection().resource().equals(resource);
	}

	long recheckNanos() {
		Episode episode = this.last;
		long asked = (episode != null) ? TimeUnit.NANOSECONDS.convert(episode.objection().recheck()) : 0;
		return Math.max(MIN_RECHECK, Math.min(asked, MAX_RECHECK));
	}

	private record Episode(Objection objection, Instant since, long beganAt, long notedAt) {

		boolean isAlive(long now) {
			return now - this.notedAt < LAPSE;
		}

	}

}
