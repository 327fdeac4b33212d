package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * Fair order: a deque for each key that has entries, served round-robin. It holds no bare
 * tasks. No operation but {@link #without} depends on the number of keys or entries.
 */
final class FairDeques implements Deques {

	/*
	 * Each entry is in two lists: its key's, and one in order of arrival, which is what
	 * expiry, eviction and the oldest age go by. A key is in `turns` while it has
	 * entries.
	 */

	private final Map<String, Key> keys = new HashMap<>();

	private final Link<Key> turns = new Link<>(null);

	private final Link<Node> discardable = new Link<>(null);

	private final Link<Node> undiscardable = new Link<>(null);

	/** The number of the next entry to arrive. */
	private long arrivals;

	@Override
	public void add(Object item) {
		Entry<?> entry = (Entry<?>) item;
		Key key = this.keys.computeIfAbsent(KeyShares.keyOf(entry), Key::new);
		Node node = new Node(entry, key, this.arrivals++);
		if (key.nodes.first() == null) {
			this.turns.append(key.turn);
		}
		key.nodes.append(node.inKey);
		(entry.isDiscardable() ? this.discardable : this.undiscardable).append(node.inArrivals);
	}

	@Override
	public @Nullable Object peek() {
		Key key = this.turns.first();
		return (key != null) ? Objects.requireNonNull(key.nodes.first()).entry : null;
	}

	@Override
	public boolean removeFirst() {
		Key key = Objects.requireNonNull(this.turns.first());
		Node node = Objects.requireNonNull(key.nodes.first());
		// An entry that died while it waited does not use up its key's turn.
		if (node.entry.isWaiting()) {
			key.turn.unlink();
			this.turns.append(key.turn);
		}
		remove(node);
		return this.turns.first() != null;
	}

	private void remove(Node node) {
		Key key = node.key;
		node.inArrivals.unlink();
		node.inKey.unlink();
		if (key.nodes.first() == null) {
			key.turn.unlink();
			this.keys.remove(key.name);
		}
	}

	@Override
	public @Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test) {
		Node oldest = firstLiving(this.discardable);
		if (oldest == null || !test.test(oldest.entry)) {
			return null;
		}
		remove(oldest);
		return oldest.entry;
	}

	@Override
	public long oldestSubmission() {
		return ItemDeque.earlier(submissionOf(firstLiving(this.discardable)),
				submissionOf(firstLiving(this.undiscardable)));
	}

	private static long submissionOf(@Nullable Node node) {
		return (node != null) ? node.entry.submittedAt : Entry.UNTIMED;
	}

	private @Nullable Node firstLiving(Link<Node> list) {
		Node first;
		while ((first = list.first()) != null && !first.entry.isWaiting()) {
			remove(first);
		}
		return first;
	}

	/** In the copy, the keys take their turns in order of their oldest entries. */
	@Override
	public FairDeques without(Predicate<Object> test) {
		List<Node> nodes = new ArrayList<>();
		this.discardable.addTo(nodes);
		this.undiscardable.addTo(nodes);
		nodes.sort(Comparator.comparingLong((node) -> node.number));
		FairDeques rest = new FairDeques();
		for (Node node : nodes) {
			if (node.entry.isWaiting() && !test.test(node.entry)) {
				rest.add(node.entry);
			}
		}
		return rest;
	}

	private static final class Key {

		final String name;

		final Link<Node> nodes = new Link<>(null);

		final Link<Key> turn = new Link<>(this);

		Key(String name) {
			this.name = name;
		}

	}

	private static final class Node {

		final Entry<?> entry;

		final Key key;

		final long number;

		final Link<Node> inKey = new Link<>(this);

		final Link<Node> inArrivals = new Link<>(this);

		Node(Entry<?> entry, Key key, long number) {
			this.entry = entry;
			this.key = key;
			this.number = number;
		}

	}

	/** A link of a circular list. The one without a value stands for the list. */
	private static final class Link<T> {

		private final @Nullable T value;

		private Link<T> previous = this;

		private Link<T> next = this;

		Link(@Nullable T value) {
			this.value = value;
		}

		@Nullable T first() {
			return this.next.value;
		}

		void append(Link<T> link) {
			link.previous = this.previous;
			link.next = this;
			this.previous.next = link;
			this.previous = link;
		}

		void unlink() {
			this.previous.next = this.next;
			this.next.previous = this.previous;
			// A dead link that has been tenured must not keep its successors alive.
			this.previous = this;
			this.next = this;
		}

		void addTo(List<T> values) {
			for (Link<T> link = this.next; link.value != null; link = link.next) {
				values.add(link.value);
			}
		}

	}

}
