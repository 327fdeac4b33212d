package io.github.backpressure.internal.engine;

import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * The front of a backlog, set out so that a sprinting worker can take from it without the
 * lock. What is on it is still queued, and the backlog can take it back at any time.
 */
final class PrefetchBuffer {

	static final int MAX_SIZE = 128;

	static final PrefetchBuffer EMPTY = new PrefetchBuffer();

	/** Filled before the tray is published, as is the size. */
	private final Object[] items = new Object[MAX_SIZE];

	private final AtomicInteger next = new AtomicInteger();

	private int size;

	void fillFrom(Queue<Object> source) {
		int size = 0;
		for (Object item; size < MAX_SIZE && (item = source.poll()) != null;) {
			// Reading entries here lets the processor fetch many at once, and not in
			// turn.
			if (!Items.isDead(item)) {
				this.items[size++] = item;
			}
		}
		this.size = size;
	}

	boolean isEmpty() {
		return this.next.get() >= this.size;
	}

	@Nullable Object pollIf(Predicate<Object> test) {
		for (int index; (index = this.next.get()) < this.size && test.test(this.items[index]);) {
			if (this.next.compareAndSet(index, index + 1)) {
				return this.items[index];
			}
		}
		return null;
	}

	/** Takes back what is left, in order. */
	void clear(Consumer<Object> taker) {
		for (int index = this.next.getAndSet(this.size); index < this.size; index++) {
			taker.accept(this.items[index]);
		}
	}

}
