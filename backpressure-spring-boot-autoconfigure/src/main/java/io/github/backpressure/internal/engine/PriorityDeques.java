package io.github.backpressure.internal.engine;

import java.util.Comparator;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * The part of a backlog that can be reordered and searched: a deque for each priority,
 * and the entries that are set aside. Not thread-safe.
 */
final class PriorityDeques {

	/** May hold empty deques, each of which goes once it is the first. */
	private final TreeMap<Integer, ItemDeque> deques = new TreeMap<>(Comparator.reverseOrder());

	private final TreeSet<ChannelEntry<?>> aside = new TreeSet<>(
			Comparator.comparingLong((entry) -> entry.positionWhenSetAside));

	private ItemDeque deque(int priority) {
		return this.deques.computeIfAbsent(priority, (key) -> new ItemDeque());
	}

	void add(Object item, int priority) {
		deque(priority).add(item);
	}

	/** Returns the first item, which may be dead. */
	@Nullable Object peek() {
		ItemDeque first = firstDeque();
		return (first != null) ? first.peek() : null;
	}

	/** Removes the first item, and returns whether there is another. */
	boolean removeFirst() {
		Objects.requireNonNull(firstDeque()).poll();
		return firstDeque() != null;
	}

	private @Nullable ItemDeque firstDeque() {
		while (!this.deques.isEmpty()) {
			Integer priority = this.deques.firstKey();
			ItemDeque deque = Objects.requireNonNull(this.deques.get(priority));
			if (deque.peek() != null) {
				return deque;
			}
			this.deques.remove(priority);
		}
		return null;
	}

	/** May be true of entries that are dead. */
	boolean hasAside() {
		return !this.aside.isEmpty();
	}

	void setAside(ChannelEntry<?> entry) {
		entry.positionWhenSetAside = entry.position;
		this.aside.add(entry);
	}

	@Nullable ChannelEntry<?> pollAside() {
		ChannelEntry<?> first = firstAside();
		if (first != null) {
			this.aside.remove(first);
		}
		return first;
	}

	/** Moves an entry to its position, and returns whether it was aside. */
	boolean bringBack(ChannelEntry<?> entry) {
		if (!entry.isWaiting() || !this.aside.contains(entry)) {
			return false;
		}
		// The step that needs memory comes first.
		deque(0).insert(entry);
		this.aside.remove(entry);

		return true;
	}

	/**
	 * Takes the oldest discardable entry of the lowest priority, if it passes the test.
	 * @param head the first living item of the deques
	 */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test, @Nullable Object head) {
		ChannelEntry<?> aside = firstAside();
		if (aside != null && !(head instanceof ChannelEntry<?> older && older.position < aside.positionWhenSetAside)
				&& test.test(aside)) {
			return pollAside();
		}
		for (Integer priority = this.deques.isEmpty() ? null
				: this.deques.lastKey(); priority != null; priority = this.deques.lowerKey(priority)) {
			ItemDeque deque = deque(priority);
			Entry<?> entry = deque.pollDiscardable(test);
			if (deque.peek() == null) {
				this.deques.remove(priority);
			}
			if (entry != null) {
				return entry;
			}
		}
		return null;
	}

	/**
	 * Returns a copy with neither the dead nor the items that pass the test. This one
	 * stays whole, so a full heap loses nothing.
	 */
	PriorityDeques without(Predicate<Object> test) {
		Predicate<Object> stays = (item) -> !ItemDeque.isDead(item) && !test.test(item);
		PriorityDeques rest = new PriorityDeques();
		this.deques.forEach((priority, deque) -> deque.copyTo(rest.deque(priority), stays));
		rest.deques.values().removeIf((deque) -> deque.peek() == null);
		this.aside.stream().filter(stays).forEach(rest.aside::add);
		return rest;
	}

	/** Returns the earliest submission time of the given head and the heads in here. */
	long oldestSubmission(@Nullable Object head) {
		long oldest = earlier(earlier(Entry.UNTIMED, head), firstAside());
		for (ItemDeque deque : this.deques.values()) {
			oldest = earlier(oldest, deque.peek());
		}
		return oldest;
	}

	private static long earlier(long time, @Nullable Object item) {
		long other = (item instanceof Entry<?> entry && entry.isWaiting()) ? entry.submittedAt : Entry.UNTIMED;
		return (other != Entry.UNTIMED && (time == Entry.UNTIMED || other - time < 0)) ? other : time;
	}

	private @Nullable ChannelEntry<?> firstAside() {
		while (!this.aside.isEmpty() && !this.aside.first().isWaiting()) {
			this.aside.pollFirst();
		}
		return this.aside.isEmpty() ? null : this.aside.first();
	}

}
