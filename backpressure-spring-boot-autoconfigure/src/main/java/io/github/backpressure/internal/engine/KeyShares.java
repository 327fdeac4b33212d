package io.github.backpressure.internal.engine;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

import io.github.backpressure.QueueOrder;
import org.jspecify.annotations.Nullable;

/**
 * In fair order, the slots that each key holds. A key is in the table only while it holds
 * one. Producers that race may each take one slot past their key's share.
 */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
final class KeyShares {

	/**
	 * A key may hold this many times the free room: a dynamic threshold, as in a network
	 * switch. One key that floods gets four fifths of the capacity, and two four ninths
	 * each.
	 */
	private static final int TIMES_THE_FREE_ROOM = 4;

	private static final BiFunction<String, Share, @Nullable Share> RELEASE = (key, share) -> (--share.slots > 0)
			? share : null;

	/** Null in any other order. */
	private final @Nullable Map<String, Share> shares;

	KeyShares(QueueOrder order) {
		this.shares = (order == QueueOrder.FAIR) ? new ConcurrentHashMap<>() : null;
	}

	static String keyOf(Entry<?> entry) {
		return Objects.requireNonNullElse(entry.profile.key(), "");
	}

	boolean isEnabled() {
		return this.shares != null;
	}

	/** Returns whether one more slot would be too many. A key's first never is. */
	boolean isOver(Entry<?> entry, int free) {
		Share share = (this.shares != null) ? this.shares.get(keyOf(entry)) : null;
		return share != null && share.slots + 1 > TIMES_THE_FREE_ROOM * (free - 1L);
	}

	void add(Entry<?> entry) {
		if (this.shares != null) {
			this.shares.compute(keyOf(entry), (key, held) -> {
				Share share = (held != null) ? held : new Share();
				share.slots++;
				return share;
			});
		}
	}

	void release(Entry<?> entry) {
		if (this.shares != null) {
			this.shares.computeIfPresent(keyOf(entry), RELEASE);
		}
	}

	private static final class Share {

		/** Written under the map's lock for its key. A stale reading is harmless. */
		int slots;

	}

}
