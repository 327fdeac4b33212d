package io.github.backpressure.dispatch;

import java.util.ArrayDeque;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/** Items of one priority, in order. Guarded by the lock of its {@link Backlog}. */
final class Lane {

	/** The front of the line: items that a search for a discardable one has passed. */
	private final ArrayDeque<Object> passed = new ArrayDeque<>(0);

	private final ArrayDeque<Object> rest;

	Lane(int expectedSize) {
		this.rest = new ArrayDeque<>(expectedSize);
	}

	void add(Object item) {
		this.rest.addLast(item);
	}

	@Nullable Object peek() {
		return (this.passed.isEmpty() ? this.rest : this.passed).peekFirst();
	}

	@Nullable Object poll() {
		return (this.passed.isEmpty() ? this.rest : this.passed).pollFirst();
	}

	/** Removes the oldest discardable entry, if it passes the test. */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test) {
		for (Object item; (item = this.rest.peekFirst()) != null; this.rest.removeFirst()) {
			if (Backlog.isDead(item)) {
				continue;
			}
			if (item instanceof Entry<?> entry && entry.isDiscardable()) {
				return test.test(entry) ? (Entry<?>) this.rest.removeFirst() : null;
			}
			this.passed.addLast(item);
		}
		return null;
	}

	void removeIf(Predicate<Object> test) {
		this.passed.removeIf(test);
		this.rest.removeIf(test);
	}

	boolean isEmpty() {
		return this.passed.isEmpty() && this.rest.isEmpty();
	}

}
