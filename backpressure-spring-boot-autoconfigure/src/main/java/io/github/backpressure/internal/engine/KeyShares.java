package io.github.backpressure.internal.engine;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

import io.github.backpressure.QueueOrder;
import org.jspecify.annotations.Nullable;

/**
 * In fair order or under per-key limits, the slots that each key holds. A key is in the
 * table only while it holds one. Producers that race may each take one slot past their
 * key's share.
 */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
final class KeyShares {

	/**
	 * A key may hold this many times the free room: a dynamic threshold, as in a network
	 * switch. One key that floods gets four fifths of the capacity, and two four ninths
	 * each.
	 */
	private static final int TIMES_THE_FREE_ROOM = 4;

	private static final BiFunction<String, Share, @Nullable Share> RELEASE = (key, share) -> {
		share.freed++;
		return (--share.slots > 0) ? share : null;
	};

	private final Map<String, Share> shares = new ConcurrentHashMap<>();

	private final boolean fair;

	/** Stays set, so that every slot that was counted is released. */
	private volatile boolean enabled;

	KeyShares(QueueOrder order) {
		this.fair = order == QueueOrder.FAIR;
		this.enabled = this.fair;
	}

	void enable() {
		this.enabled = true;
	}

	/** Only in fair order do the tasks without a key have a share. */
	private boolean counts(Entry<?> entry) {
		return this.enabled && (this.fair || entry.profile.key() != null);
	}

	private static String keyOf(Entry<?> entry) {
		return Objects.requireNonNullElse(entry.profile.key(), "");
	}

	boolean isEnabled() {
		return this.enabled;
	}

	/** Returns whether one more slot would be too many. A key's first never is. */
	boolean isOver(Entry<?> entry, int free) {
		Share share = counts(entry) ? this.shares.get(keyOf(entry)) : null;
		return share != null && share.slots + 1 > TIMES_THE_FREE_ROOM * (free - 1L);
	}

	/** Returns how many slots an entry's key has freed since it last held none. */
	long freed(Entry<?> entry) {
		Share share = this.shares.get(keyOf(entry));
		return (share != null) ? share.freed : 0;
	}

	void add(Entry<?> entry) {
		if (counts(entry)) {
			this.shares.compute(keyOf(entry), (key, held) -> {
				Share share = (held != null) ? held : new Share();
				share.slots++;
				return share;
			});
		}
	}

	void release(Entry<?> entry) {
		if (counts(entry)) {
			this.shares.computeIfPresent(keyOf(entry), RELEASE);
		}
	}

	/** Written under the map's lock for its key. A stale reading is harmless. */
	private static final class Share {

		int slots;

		int freed;

	}

}
