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
 * Fair order: a deque for each key that has entries. The key with the fewest running
 * tasks goes first, and equal ones take turns. It holds no bare tasks. No operation but
 * {@link #without} depends on the number of keys or entries.
 */
final class FairDeques implements Deques {

	/*
	 * Each entry is in two lists: its key's, and one in order of arrival, which is what
	 * expiry, eviction and the oldest age go by. A key that has entries is in one of the
	 * `turns`, unless it was found held. That list's index is at most its number of
	 * running tasks, and is raised to it when the key comes first.
	 */

	private final Map<@Nullable String, Key> keys = new HashMap<>();

	private final List<Link<Key>> turns = new ArrayList<>(List.of(new Link<>(null)));

	private final Link<Node> discardable = new Link<>(null);

	private final Link<Node> undiscardable = new Link<>(null);

	private final KeyLimits limits;

	/** The number of the next entry to arrive. */
	private long arrivals;

	/** No earlier list of turns has a key. */
	private int firstTurns;

	FairDeques(KeyLimits limits) {
		this.limits = limits;
	}

	@Override
	public void add(Object item) {
		Entry<?> entry = (Entry<?>) item;
		Key key = this.keys.computeIfAbsent(entry.profile.key(), Key::new);
		Node node = new Node(entry, key, this.arrivals++);
		if (key.nodes.first() == null) {
			line(key, 0);
		}
		key.nodes.append(node.inKey);
		(entry.isDiscardable() ? this.discardable : this.undiscardable).append(node.inArrivals);
	}

	@Override
	public @Nullable Entry<?> peek() {
		for (Key key; (key = firstKey()) != null;) {
			int running = this.limits.running(key.name);
			if (this.limits.holds(key.name)) {
				key.turn.unlink();
			}
			else if (key.level < running) {
				line(key, running);
			}
			else {
				return Objects.requireNonNull(key.nodes.first()).entry;
			}
		}
		return null;
	}

	private @Nullable Key firstKey() {
		for (; this.firstTurns < this.turns.size(); this.firstTurns++) {
			Key key = this.turns.get(this.firstTurns).first();
			if (key != null) {
				return key;
			}
		}
		Node held = this.limits.isLifted() ? anyLiving() : null;
		if (held == null) {
			return null;
		}
		line(held.key, 0);
		return held.key;
	}

	/** Moves a key to the end of a list of turns. Only a new list needs memory. */
	private void line(Key key, int level) {
		while (this.turns.size() <= level) {
			this.turns.add(new Link<>(null));
		}
		key.turn.unlink();
		this.turns.get(level).append(key.turn);
		key.level = level;
		this.firstTurns = Math.min(this.firstTurns, level);
	}

	@Override
	public boolean recheck(@Nullable String name) {
		Key key = this.keys.get(name);
		if (key == null) {
			return false;
		}
		int running = this.limits.running(name);
		if (!key.turn.isLinked() || running < key.level) {
			line(key, Math.min(running, key.level));
		}
		return true;
	}

	@Override
	public boolean isEmpty() {
		return anyLiving() == null;
	}

	private @Nullable Node anyLiving() {
		Node first = firstLiving(this.discardable);
		return (first != null) ? first : firstLiving(this.undiscardable);
	}

	@Override
	public void removeFirst() {
		Key key = Objects.requireNonNull(firstKey());
		Node node = Objects.requireNonNull(key.nodes.first());
		// An entry that died while it waited does not use up its key's turn.
		if (node.entry.isWaiting()) {
			line(key, key.level);
		}
		remove(node);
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
		FairDeques rest = new FairDeques(this.limits);
		for (Node node : nodes) {
			if (node.entry.isWaiting() && !test.test(node.entry)) {
				rest.add(node.entry);
			}
		}
		return rest;
	}

	private static final class Key {

		final @Nullable String name;

		final Link<Node> nodes = new Link<>(null);

		final Link<Key> turn = new Link<>(this);

		/** The index of its list of turns. */
		int level;

		Key(@Nullable String name) {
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

		boolean isLinked() {
			return this.next != this;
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
