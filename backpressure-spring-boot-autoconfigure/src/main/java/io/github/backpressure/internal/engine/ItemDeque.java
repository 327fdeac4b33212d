package io.github.backpressure.internal.engine;

import java.util.ArrayDeque;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/** Items of one priority, in order. Guarded by the lock of its {@link Backlog}. */
final class ItemDeque {

	/** The front of the line: items that a search for a discardable one has passed. */
	private final ArrayDeque<Object> passed = new ArrayDeque<>(0);

	private final ArrayDeque<Object> rest;

	/**
	 * ChannelEntries that were aside. Each comes before the first item with a later
	 * place.
	 */
	private final Queue<ChannelEntry<?>> returned = new PriorityQueue<>(1, ChannelEntry.BY_PLACE);

	ItemDeque(int expectedSize) {
		this.rest = new ArrayDeque<>(expectedSize);
	}

	void add(Object item) {
		append(this.rest, item);
	}

	/** Adds an item, or throws and leaves the others as they were. */
	private static void append(ArrayDeque<Object> items, Object item) {
		try {
			items.addLast(item);
		}
		catch (OutOfMemoryError ex) {
			// An ArrayDeque stores and then grows. If it cannot, it looks empty until the
			// item is taken out again.
			if (items.isEmpty()) {
				items.pollLast();
			}
			throw ex;
		}
	}

	void insert(ChannelEntry<?> parcel) {
		this.returned.add(parcel);
	}

	@Nullable Object peek() {
		return front().peek();
	}

	@Nullable Object poll() {
		return front().poll();
	}

	private Queue<?> front() {
		return this.passed.isEmpty() ? unsearched() : this.passed;
	}

	private Queue<?> unsearched() {
		ChannelEntry<?> parcel = this.returned.peek();
		boolean behind = parcel == null
				|| (this.rest.peekFirst() instanceof ChannelEntry<?> next && next.place < parcel.place);
		return behind ? this.rest : this.returned;
	}

	/** Removes the oldest discardable entry, if it passes the test. */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test) {
		for (Object item; (item = unsearched().peek()) != null; unsearched().remove()) {
			if (Items.isDead(item)) {
				continue;
			}
			if (item instanceof Entry<?> entry && entry.isDiscardable()) {
				return test.test(entry) ? (Entry<?>) unsearched().remove() : null;
			}
			append(this.passed, item);
		}
		return null;
	}

	/** Copies the items that pass the test to an empty lane. */
	void copyTo(ItemDeque other, Predicate<Object> test) {
		this.passed.stream().filter(test).forEach(other.passed::add);
		this.rest.stream().filter(test).forEach(other.rest::add);
		this.returned.stream().filter(test).forEach(other.returned::add);
	}

	boolean isEmpty() {
		return this.passed.isEmpty() && this.rest.isEmpty() && this.returned.isEmpty();
	}

}
