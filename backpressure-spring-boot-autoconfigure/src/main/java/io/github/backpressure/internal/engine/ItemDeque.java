package io.github.backpressure.internal.engine;

import java.util.ArrayDeque;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/** A backlog's items of one priority, in order. Not thread-safe. */
final class ItemDeque {

	/** The front: items that a search for a discardable entry has passed. */
	private final ArrayDeque<Object> passed = new ArrayDeque<>(0);

	private final ArrayDeque<Object> rest = new ArrayDeque<>(1);

	/** Entries that were aside. Each precedes the first item with a later position. */
	private final Queue<ChannelEntry<?>> returned = new PriorityQueue<>(1, ChannelEntry.BY_POSITION);

	static boolean isDead(Object item) {
		return item instanceof Entry<?> entry && !entry.isWaiting();
	}

	static int priorityOf(Object item) {
		return (item instanceof Entry<?> entry) ? entry.profile.priority() : 0;
	}

	static String kindOf(Object item) {
		return (item instanceof Entry<?> entry) ? entry.profile.kind() : item.getClass().getName();
	}

	/** Returns when a living item was submitted, if that is known. */
	static long submissionOf(@Nullable Object item) {
		return (item instanceof Entry<?> entry && entry.isWaiting()) ? entry.submittedAt : Entry.UNTIMED;
	}

	/** Returns the earlier of two times, either of which may be unknown. */
	static long earlier(long time, long other) {
		return (other != Entry.UNTIMED && (time == Entry.UNTIMED || other - time < 0)) ? other : time;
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

	void insert(ChannelEntry<?> entry) {
		this.returned.add(entry);
	}

	@Nullable Object peek() {
		return front().peek();
	}

	void poll() {
		front().poll();
	}

	private Queue<?> front() {
		return this.passed.isEmpty() ? unsearched() : this.passed;
	}

	private Queue<?> unsearched() {
		ChannelEntry<?> first = this.returned.peek();
		boolean behind = first == null
				|| (this.rest.peekFirst() instanceof ChannelEntry<?> next && next.position < first.position);
		return behind ? this.rest : this.returned;
	}

	/** Takes the oldest discardable entry, if it passes the test. */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test) {
		for (Object item; (item = unsearched().peek()) != null; unsearched().remove()) {
			if (isDead(item)) {
				continue;
			}
			if (item instanceof Entry<?> entry && entry.isDiscardable()) {
				return test.test(entry) ? (Entry<?>) unsearched().remove() : null;
			}
			append(this.passed, item);
		}
		return null;
	}

	/** Copies the items that pass the test to an empty deque. */
	void copyTo(ItemDeque other, Predicate<Object> test) {
		this.passed.stream().filter(test).forEach(other.passed::add);
		this.rest.stream().filter(test).forEach(other.rest::add);
		this.returned.stream().filter(test).forEach(other.returned::add);
	}

}
