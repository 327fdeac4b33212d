package io.github.backpressure.internal.engine;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Backlog} that can be reordered and searched: a lane for each
 * priority, and the parcels that are out of line. Guarded by the backlog's lock.
 */
final class PriorityDeques {

	private final TreeMap<Integer, ItemDeque> lanes = new TreeMap<>(Comparator.reverseOrder());

	private final TreeSet<ChannelEntry<?>> aside = new TreeSet<>(ChannelEntry.BY_PLACE);

	/** Returns the lane of a priority, which is opened for so many items if need be. */
	ItemDeque lane(int priority, int expectedSize) {
		ItemDeque lane = this.lanes.get(priority);
		if (lane == null) {
			lane = new ItemDeque(expectedSize);
			this.lanes.put(priority, lane);
		}
		return lane;
	}

	/** May be true of empty lanes, until {@link #tidy()} or {@link #poll()}. */
	boolean hasLanes() {
		return !this.lanes.isEmpty();
	}

	@Nullable Object peek() {
		return this.lanes.firstEntry().getValue().peek();
	}

	@Nullable Object poll() {
		Map.Entry<Integer, ItemDeque> first = this.lanes.firstEntry();
		Object head = first.getValue().poll();
		if (first.getValue().isEmpty()) {
			this.lanes.remove(first.getKey());
		}
		return head;
	}

	/** May be true of parcels that are dead. */
	boolean hasAside() {
		return !this.aside.isEmpty();
	}

	void setAside(ChannelEntry<?> parcel) {
		this.aside.add(parcel);
	}

	void bringBack(ChannelEntry<?> parcel, long place) {
		if (!parcel.isWaiting() || !this.aside.contains(parcel)) {
			return;
		}
		ItemDeque lane = lane(0, 1);
		long before = parcel.place;
		this.aside.remove(parcel);
		parcel.place = place;
		try {
			lane.insert(parcel);
		}
		catch (OutOfMemoryError ex) {
			parcel.place = before;
			this.aside.add(parcel);
			throw ex;
		}
	}

	/** See {@link Backlog#pollDiscardable}; the head is the living one of the lanes. */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test, @Nullable Object head) {
		ChannelEntry<?> parcel = firstAside();
		if (parcel != null && !(head instanceof ChannelEntry<?> older && older.place < parcel.place)
				&& test.test(parcel)) {
			return this.aside.pollFirst();
		}
		for (ItemDeque lane : this.lanes.descendingMap().values()) {
			Entry<?> entry = lane.pollDiscardable(test);
			if (entry != null) {
				return entry;
			}
		}
		return null;
	}

	/**
	 * Returns a copy with neither the dead nor the items that pass the test, which are
	 * added to the list. This stage stays whole, so a full heap loses nothing.
	 */
	PriorityDeques without(Predicate<Object> test, List<Object> removed) {
		Predicate<Object> stays = (item) -> !Items.isDead(item) && !(test.test(item) && removed.add(item));
		PriorityDeques rest = new PriorityDeques();
		this.lanes.forEach((priority, lane) -> lane.copyTo(rest.lane(priority, 1), stays));
		this.aside.stream().filter(stays).forEach(rest.aside::add);
		return rest;
	}

	/** Returns the earliest submission time of the given head and the heads in here. */
	long oldestSubmission(@Nullable Object head) {
		long oldest = earlier(submissionOf(head), submissionOf(firstAside()));
		for (ItemDeque lane : this.lanes.values()) {
			oldest = earlier(oldest, submissionOf(lane.peek()));
		}
		return oldest;
	}

	private static long earlier(long one, long other) {
		return (other != Entry.UNTIMED && (one == Entry.UNTIMED || other - one < 0)) ? other : one;
	}

	private static long submissionOf(@Nullable Object item) {
		return (item instanceof Entry<?> entry && entry.isWaiting()) ? entry.submittedAt : Entry.UNTIMED;
	}

	private @Nullable ChannelEntry<?> firstAside() {
		while (!this.aside.isEmpty() && Items.isDead(this.aside.first())) {
			this.aside.pollFirst();
		}
		return this.aside.isEmpty() ? null : this.aside.first();
	}

	/** Closes the empty lanes. Does not throw, as the caller may have an item in hand. */
	void tidy() {
		try {
			this.lanes.values().removeIf(ItemDeque::isEmpty);
		}
		catch (OutOfMemoryError ex) {
			// An empty lane also goes when it is first.
		}
	}

}
