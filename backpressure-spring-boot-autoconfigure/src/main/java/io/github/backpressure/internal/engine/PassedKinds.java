package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.backpressure.QueueOrder;
import org.jspecify.annotations.Nullable;

/**
 * The queued items of kinds that their own limit has held, in a lane for each kind, so
 * that other kinds can pass them. Guarded by the backlog's lock, except where noted.
 */
final class PassedKinds {

	/*
	 * While a kind has a lane, each of its items joins the lane on reaching the head of
	 * the backlog. That keeps the kind's order, and moves each item once. A lane is held
	 * or ready. It becomes ready when a task of its kind ends, and now and then in any
	 * case, since a limit may also rise with time. It goes once it is found empty.
	 */

	/** The time between rechecks grows by this much a lane: 5,000 judgements a second. */
	private static final long RECHECK_NANOS_A_LANE = TimeUnit.MICROSECONDS.toNanos(200);

	private final Map<String, Lane> byKind = new ConcurrentHashMap<>();

	private final ArrayList<Lane> lanes = new ArrayList<>();

	private final QueueOrder order;

	private final Supplier<Deques> newDeques;

	private volatile boolean any;

	private long recheckedAt = System.nanoTime();

	/** Counts the items taken, to order lanes of equal priority. */
	private long turns;

	/** When an item outside the lanes was last taken, in turns. */
	private long othersTurn;

	PassedKinds(QueueOrder order, Supplier<Deques> newDeques) {
		this.order = order;
		this.newDeques = newDeques;
	}

	/** Needs no lock. */
	boolean hasAny() {
		return this.any;
	}

	/** Needs no lock. */
	boolean hasLaneFor(Object item) {
		return this.byKind.containsKey(ItemDeque.kindOf(item));
	}

	void hold(String kind) {
		Lane lane = this.byKind.get(kind);
		if (lane == null) {
			lane = new Lane(kind, this.newDeques.get());
			this.lanes.ensureCapacity(this.lanes.size() + 1);
			this.lanes.add(lane);
			this.any = true;
			this.byKind.put(kind, lane);
		}
		lane.ready = false;
	}

	/** Readies the lane of a kind whose task has ended, and all lanes if that is due. */
	void recheck(@Nullable String ended, long now) {
		Lane lane = (ended != null) ? this.byKind.get(ended) : null;
		if (lane != null) {
			lane.ready = true;
		}
		if (now - this.recheckedAt >= this.lanes.size() * RECHECK_NANOS_A_LANE) {
			this.recheckedAt = now;
			readyAll();
		}
	}

	/** As {@link Deques#recheck}. */
	boolean recheckKey(@Nullable String key) {
		boolean found = false;
		for (int i = 0; i < this.lanes.size(); i++) {
			Lane lane = this.lanes.get(i);
			if (lane.items.recheck(key)) {
				lane.ready = true;
				found = true;
			}
		}
		return found;
	}

	void readyAll() {
		for (int i = 0; i < this.lanes.size(); i++) {
			this.lanes.get(i).ready = true;
		}
	}

	/** Adds an item to its kind's lane; false if the kind has none. */
	boolean divert(Object item) {
		Lane lane = this.byKind.get(ItemDeque.kindOf(item));
		if (lane == null) {
			return false;
		}
		lane.items.add(item);
		lane.priority = Math.max(lane.priority, priorityOf(item));
		if (lane.lastSubmission == Entry.UNTIMED) {
			lane.lastSubmission = ItemDeque.submissionOf(item);
		}
		return true;
	}

	/**
	 * Returns the ready lane whose living head goes first, or null if none goes before
	 * the first item outside the lanes.
	 */
	@Nullable Lane laneBefore(@Nullable Object other) {
		for (Lane lane; (lane = firstReady()) != null;) {
			Object head = lane.head();
			if (head == null && !lane.items.isEmpty()) {
				// All of its keys are held.
				lane.ready = false;
			}
			else if (head == null) {
				this.lanes.remove(lane);
				this.byKind.remove(lane.kind, lane);
				this.any = !this.lanes.isEmpty();
			}
			else if (priorityOf(head) != lane.priority) {
				lane.priority = priorityOf(head);
			}
			else {
				// A lane's items are older, which counts in any order but fair.
				boolean first = other == null || ((this.order == QueueOrder.FAIR) ? lane.turn <= this.othersTurn
						: lane.priority >= priorityOf(other));
				return first ? lane : null;
			}
		}
		return null;
	}

	private @Nullable Lane firstReady() {
		Lane first = null;
		for (int i = 0; i < this.lanes.size(); i++) {
			Lane lane = this.lanes.get(i);
			if (lane.ready && (first == null || lane.priority > first.priority
					|| (lane.priority == first.priority && lane.turn < first.turn))) {
				first = lane;
			}
		}
		return first;
	}

	private int priorityOf(Object item) {
		return (this.order == QueueOrder.PRIORITY) ? ItemDeque.priorityOf(item) : 0;
	}

	void removeHead(Lane lane, Object head) {
		long submission = ItemDeque.submissionOf(head);
		lane.lastSubmission = (submission != Entry.UNTIMED) ? submission : lane.lastSubmission;
		lane.items.removeFirst();
		lane.turn = ++this.turns;
	}

	void onOtherTaken() {
		this.othersTurn = ++this.turns;
	}

	/** As {@link Deques#pollDiscardable}, over the lanes and the other items. */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test, Deques others) {
		Map<Entry<?>, Deques> oldest = new LinkedHashMap<>();
		Stream.concat(this.lanes.stream().map((lane) -> lane.items), Stream.of(others)).forEach((items) -> {
			var unused = items.pollDiscardable((entry) -> {
				if (test.test(entry)) {
					oldest.put(entry, items);
				}
				// Nothing is taken yet.
				return false;
			});
		});
		// If the entry has died since it was found, its successor is taken.
		return oldest.entrySet()
			.stream()
			.reduce((first, next) -> goesBefore(next.getKey(), first.getKey()) ? next : first)
			.map((first) -> first.getValue().pollDiscardable(test))
			.orElse(null);
	}

	private boolean goesBefore(Entry<?> one, Entry<?> other) {
		return (priorityOf(one) != priorityOf(other)) ? priorityOf(one) < priorityOf(other)
				: ItemDeque.earlier(other.submittedAt, one.submittedAt) != other.submittedAt;
	}

	/** As {@link Deques#without}. */
	PassedKinds without(Predicate<Object> test) {
		PassedKinds rest = new PassedKinds(this.order, this.newDeques);
		for (Lane lane : this.lanes) {
			Lane copy = new Lane(lane.kind, lane.items.without(test));
			copy.priority = lane.priority;
			copy.lastSubmission = lane.lastSubmission;
			if (!copy.items.isEmpty()) {
				rest.lanes.add(copy);
				rest.byKind.put(copy.kind, copy);
				rest.any = true;
			}
		}
		return rest;
	}

	long oldestSubmission() {
		long oldest = Entry.UNTIMED;
		for (Lane lane : this.lanes) {
			Object head = lane.head();
			if (head != null && ItemDeque.submissionOf(head) == Entry.UNTIMED) {
				oldest = ItemDeque.earlier(oldest, lane.lastSubmission);
			}
			oldest = ItemDeque.earlier(oldest, lane.items.oldestSubmission());
		}
		return oldest;
	}

	/** The passed items of one kind. */
	static final class Lane {

		private final String kind;

		private final Deques items;

		private boolean ready = true;

		/** At least the priority of its head. */
		private int priority = Integer.MIN_VALUE;

		private long turn;

		/** Stands in for the submission time of a head that is not timed. */
		private long lastSubmission = Entry.UNTIMED;

		private Lane(String kind, Deques items) {
			this.kind = kind;
			this.items = items;
		}

		/** Returns the first living item, having removed the dead before it. */
		@Nullable Object head() {
			Object head;
			while ((head = this.items.peek()) != null && ItemDeque.isDead(head)) {
				this.items.removeFirst();
			}
			return head;
		}

	}

}
