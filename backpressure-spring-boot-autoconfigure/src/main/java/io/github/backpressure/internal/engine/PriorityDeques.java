package io.github.backpressure.internal.engine;

import java.util.Comparator;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * FIFO and priority order: a deque for each priority, and the entries that are set aside.
 */
final class PriorityDeques implements Deques {

	/** May hold empty deques, each of which goes once it is the first. */
	private final TreeMap<Integer, ItemDeque> deques = new TreeMap<>(Comparator.reverseOrder());

	private final TreeSet<ChannelEntry<?>> aside = new TreeSet<>(
			Comparator.comparingLong((entry) -> entry.positionWhenSetAside));

	private final boolean prioritized;

	PriorityDeques(boolean prioritized) {
		this.prioritized = prioritized;
	}

	private ItemDeque deque(int priority) {
		return this.deques.computeIfAbsent(priority, (key) -> new ItemDeque());
	}

	@Override
	public void add(Object item) {
		deque(this.prioritized ? ItemDeque.priorityOf(item) : 0).add(item);
	}

	@Override
	public @Nullable Object peek() {
		ItemDeque first = firstDeque();
		return (first != null) ? first.peek() : null;
	}

	@Override
	public boolean removeFirst() {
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

	@Override
	public boolean hasAside() {
		return !this.aside.isEmpty();
	}

	void setAside(ChannelEntry<?> entry) {
		entry.positionWhenSetAside = entry.position;
		this.aside.add(entry);
	}

	@Override
	public @Nullable ChannelEntry<?> pollAside() {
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

	@Override
	public @Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test, @Nullable Object head) {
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

	@Override
	public PriorityDeques without(Predicate<Object> test) {
		Predicate<Object> stays = (item) -> !ItemDeque.isDead(item) && !test.test(item);
		PriorityDeques rest = new PriorityDeques(this.prioritized);
		this.deques.forEach((priority, deque) -> deque.copyTo(rest.deque(priority), stays));
		rest.deques.values().removeIf((deque) -> deque.peek() == null);
		this.aside.stream().filter(stays).forEach(rest.aside::add);
		return rest;
	}

	@Override
	public long oldestSubmission() {
		long oldest = ItemDeque.submissionOf(firstAside());
		for (ItemDeque deque : this.deques.values()) {
			oldest = ItemDeque.earlier(oldest, ItemDeque.submissionOf(deque.peek()));
		}
		return oldest;
	}

	private @Nullable ChannelEntry<?> firstAside() {
		while (!this.aside.isEmpty() && !this.aside.first().isWaiting()) {
			this.aside.pollFirst();
		}
		return this.aside.isEmpty() ? null : this.aside.first();
	}

}
