package io.github.backpressure.channel;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

import io.github.backpressure.Freshness;
import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.channel.Mix.Keys;
import io.github.backpressure.channel.Mix.Retries;

/** What a channel should do, written as plainly as possible for one thread. */
final class Model {

	/** How each send ended, by its index. */
	final Map<Integer, End> ends = new TreeMap<>();

	private final List<Held> held = new ArrayList<>();

	private final Map<String, Long> newestOfKey = new HashMap<>();

	private final Mix mix;

	private final int capacity;

	private long published = Long.MIN_VALUE;

	private long places;

	Model(Mix mix, int capacity) {
		this.mix = mix;
		this.capacity = capacity;
	}

	void send(int index, Update item) {
		if (isLatest() && isOvertaken(item)) {
			this.ends.put(index, new End(Outcome.STALE, item, 0, -1));
			return;
		}
		if (isLatest()) {
			this.published = (this.mix.keys() == Keys.NONE) ? item.revision() : this.published;
			this.newestOfKey.computeIfPresent(item.key(), (key, older) -> item.revision());
			discardOvertaken();
		}
		first((other) -> isCopy(item, other) && !other.running && isRejected(other))
			.ifPresent((stale) -> end(stale, Outcome.STALE));
		for (Held other : this.held) {
			if (isCopy(item, other) && !isRejected(other) && !(isLatest() && isOvertaken(other.item))) {
				this.ends.put(index, new End(Outcome.DUPLICATE, item, 0, other.index));
				return;
			}
			if (this.mix.keys() == Keys.COALESCED && other.item.key().equals(item.key()) && other.attempts == 0) {
				other.item = other.item.merge(item);
				this.ends.put(index, new End(Outcome.COALESCED, item, 0, other.index));
				return;
			}
		}
		if (this.held.size() == this.capacity && this.mix.overflow() == Overflow.DROP_OLDEST) {
			first((other) -> !other.running).ifPresent((oldest) -> end(oldest, Outcome.DROPPED));
		}
		if (this.held.size() == this.capacity) {
			this.ends.put(index, new End((this.mix.overflow() == Overflow.REJECT) ? Outcome.REJECTED : Outcome.DROPPED,
					item, 0, -1));
			return;
		}
		this.held.add(new Held(index, item, ++this.places));
		if (this.mix.keys() != Keys.NONE) {
			this.newestOfKey.merge(item.key(), item.revision(), Math::max);
		}
	}

	void publish(long revision) {
		this.published = Math.max(this.published, revision);
		if (isLatest()) {
			discardOvertaken();
		}
	}

	void cancel(int index) {
		first((other) -> other.index == index && !other.running && other.item.effects().size() == 1)
			.ifPresent((other) -> end(other, Outcome.CANCELLED));
	}

	/** Starts the next item that is not stale, if there is one. */
	Optional<Held> start() {
		while (true) {
			Optional<Held> next = first((other) -> !other.running && other.due && queueOf(other).get(0).equals(other));
			if (next.isEmpty() || !isStale(next.get())) {
				next.ifPresent(Held::start);
				return next;
			}
			end(next.get(), Outcome.STALE);
		}
	}

	void finish(Held run, boolean failed) {
		run.running = false;
		Retries retries = (run.attempts < Mix.MAX_ATTEMPTS) ? this.mix.retries() : Retries.NEVER;
		if (isStale(run) || !failed || retries == Retries.NEVER) {
			end(run, isStale(run) ? Outcome.STALE : failed ? Outcome.FAILED : Outcome.COMPLETED);
			return;
		}
		run.due = retries != Retries.LATER;
		if (run.due) {
			run.place = (retries == Retries.FIRST) ? Long.MIN_VALUE + run.index : ++this.places;
		}
	}

	void close() {
		List.copyOf(this.held).forEach((other) -> end(other, Outcome.CANCELLED));
	}

	int size() {
		return this.held.size();
	}

	private boolean isStale(Held one) {
		if (this.mix.freshness() != Freshness.CUSTOM) {
			return isLatest() && isOvertaken(one.item);
		}
		List<Held> keyQueue = queueOf(one);
		return isRejected(one) || Mix.supersedes(one.item, keyQueue.get(keyQueue.size() - 1).item);
	}

	private boolean isCopy(Update item, Held original) {
		return this.mix.deduplicates() && Mix.identityOf(original.item) == Mix.identityOf(item);
	}

	private boolean isRejected(Held one) {
		return this.mix.freshness() == Freshness.CUSTOM && one.item.revision() < this.published;
	}

	private boolean isLatest() {
		return this.mix.freshness() == Freshness.LATEST_STATE;
	}

	private boolean isOvertaken(Update item) {
		return item.revision() < Math.max(this.published, this.newestOfKey.getOrDefault(item.key(), Long.MIN_VALUE));
	}

	private void discardOvertaken() {
		this.held.stream()
			.filter((other) -> !other.running && isOvertaken(other.item))
			.toList()
			.forEach((other) -> end(other, Outcome.STALE));
	}

	private List<Held> queueOf(Held one) {
		return (this.mix.keys() == Keys.NONE) ? List.of(one)
				: this.held.stream().filter((other) -> other.item.key().equals(one.item.key())).toList();
	}

	private Optional<Held> first(Predicate<Held> test) {
		return this.held.stream().filter(test).min(Comparator.comparingLong((other) -> other.place));
	}

	private void end(Held one, Outcome outcome) {
		if (queueOf(one).size() == 1) {
			this.newestOfKey.remove(one.item.key());
		}
		this.held.remove(one);
		this.ends.put(one.index, new End(outcome, one.item, one.attempts, -1));
	}

	/** A completion, with the index of the send that it points at, or -1. */
	record End(Outcome outcome, Update item, int attempts, int pointsAt) {
	}

	static final class Held {

		final int index;

		Update item;

		long place;

		int attempts;

		boolean running;

		boolean due = true;

		Held(int index, Update item, long place) {
			this.index = index;
			this.item = item;
			this.place = place;
		}

		private void start() {
			this.running = true;
			this.attempts++;
		}

	}

}
