package io.github.backpressure.internal.engine;

import java.util.Comparator;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/** FIFO and priority order: a deque for each priority. */
final class PriorityDeques implements Deques {

	/** May hold empty deques, each of which goes once it is the first. */
	private final TreeMap<Integer, ItemDeque> deques = new TreeMap<>(Comparator.reverseOrder());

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

	/** Puts an entry that was aside at its position. */
	void insert(ChannelEntry<?> entry) {
		deque(0).insert(entry);
	}

	@Override
	public @Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test) {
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
		return rest;
	}

	@Override
	public long oldestSubmission() {
		long oldest = Entry.UNTIMED;
		for (ItemDeque deque : this.deques.values()) {
			oldest = ItemDeque.earlier(oldest, ItemDeque.submissionOf(deque.peek()));
		}
		return oldest;
	}

}
