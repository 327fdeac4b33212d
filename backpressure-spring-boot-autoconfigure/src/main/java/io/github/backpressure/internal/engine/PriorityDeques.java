package io.github.backpressure.internal.engine;

import java.util.Comparator;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/** FIFO and priority order: a deque for each priority. */
final class PriorityDeques implements Deques {

	/** May hold empty levels, each of which goes once a search for the first meets it. */
	private final TreeMap<Integer, Level> levels = new TreeMap<>(Comparator.reverseOrder());

	private final boolean prioritized;

	private final KeyLimits limits;

	/** The level of the item that {@link #peek()} last returned. */
	private @Nullable Level first;

	PriorityDeques(boolean prioritized, KeyLimits limits) {
		this.prioritized = prioritized;
		this.limits = limits;
	}

	private Level level(int priority) {
		return this.levels.computeIfAbsent(priority, (key) -> new Level());
	}

	private @Nullable Integer highest() {
		return this.levels.isEmpty() ? null : this.levels.firstKey();
	}

	@Override
	public void add(Object item) {
		level(this.prioritized ? ItemDeque.priorityOf(item) : 0).items.add(item);
	}

	@Override
	public @Nullable Object peek() {
		for (Integer priority = highest(); priority != null; priority = this.levels.higherKey(priority)) {
			Level level = Objects.requireNonNull(this.levels.get(priority));
			Object head = level.peek(this.limits);
			if (head != null) {
				this.first = level;
				return head;
			}
			if (level.isEmpty()) {
				this.levels.remove(priority);
			}
		}
		return null;
	}

	@Override
	public void removeFirst() {
		Objects.requireNonNull(this.first).removeFirst();
	}

	@Override
	public boolean isEmpty() {
		for (Integer priority; (priority = highest()) != null; this.levels.remove(priority)) {
			if (!Objects.requireNonNull(this.levels.get(priority)).isEmpty()) {
				return false;
			}
		}
		return true;
	}

	@Override
	public boolean recheck(@Nullable String key) {
		boolean found = false;
		for (Integer priority = highest(); priority != null; priority = this.levels.higherKey(priority)) {
			FairDeques held = Objects.requireNonNull(this.levels.get(priority)).held;
			found |= held != null && held.recheck(key);
		}
		return found;
	}

	/** Puts an entry that was aside at its position. */
	void insert(ChannelEntry<?> entry) {
		level(0).items.insert(entry);
	}

	@Override
	public @Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test) {
		for (Integer priority = this.levels.isEmpty() ? null
				: this.levels.lastKey(); priority != null; priority = this.levels.lowerKey(priority)) {
			Level level = level(priority);
			Entry<?> entry = (level.held != null) ? level.held.pollDiscardable(test) : null;
			entry = (entry != null) ? entry : level.items.pollDiscardable(test);
			if (level.isEmpty()) {
				this.levels.remove(priority);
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
		PriorityDeques rest = new PriorityDeques(this.prioritized, this.limits);
		this.levels.forEach((priority, level) -> {
			Level copy = rest.level(priority);
			copy.held = (level.held != null) ? level.held.without(test) : null;
			level.items.copyTo(copy.items, stays);
		});
		rest.levels.values().removeIf(Level::isEmpty);
		return rest;
	}

	@Override
	public long oldestSubmission() {
		long oldest = Entry.UNTIMED;
		for (Level level : this.levels.values()) {
			oldest = ItemDeque.earlier(oldest, ItemDeque.submissionOf(level.items.peek()));
			oldest = ItemDeque.earlier(oldest, (level.held != null) ? level.held.oldestSubmission() : Entry.UNTIMED);
		}
		return oldest;
	}

	/** The items of one priority. */
	private static final class Level {

		final ItemDeque items = new ItemDeque();

		/** Entries that came first while their key was held. They precede the others. */
		@Nullable FairDeques held;

		private boolean firstWasHeld;

		@Nullable Object peek(KeyLimits limits) {
			Object head = (this.held != null) ? this.held.peek() : null;
			this.firstWasHeld = head != null;
			if (head != null) {
				return head;
			}
			while (this.items.peek() instanceof Entry<?> entry && limits.holds(entry.profile.key())) {
				if (this.held == null) {
					this.held = new FairDeques(limits);
				}
				this.held.add(entry);
				this.items.poll();
			}
			return this.items.peek();
		}

		void removeFirst() {
			if (this.firstWasHeld) {
				Objects.requireNonNull(this.held).removeFirst();
			}
			else {
				this.items.poll();
			}
		}

		boolean isEmpty() {
			return this.items.peek() == null && (this.held == null || this.held.isEmpty());
		}

	}

}
