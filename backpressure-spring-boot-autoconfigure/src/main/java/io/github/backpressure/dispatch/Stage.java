package io.github.backpressure.dispatch;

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
final class Stage {

	private final TreeMap<Integer, Lane> lanes = new TreeMap<>(Comparator.reverseOrder());

	private final TreeSet<Parcel<?>> aside = new TreeSet<>(Parcel.BY_PLACE);

	/** Returns the lane of a priority, which is opened for so many items if need be. */
	Lane lane(int priority, int expectedSize) {
		Lane lane = this.lanes.get(priority);
		if (lane == null) {
			lane = new Lane(expectedSize);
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
		Map.Entry<Integer, Lane> first = this.lanes.firstEntry();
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

	void setAside(Parcel<?> parcel) {
		this.aside.add(parcel);
	}

	void bringBack(Parcel<?> parcel, long place) {
		if (!parcel.isWaiting() || !this.aside.contains(parcel)) {
			return;
		}
		Lane lane = lane(0, 1);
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
		Parcel<?> parcel = firstAside();
		if (parcel != null && !(head instanceof Parcel<?> older && older.place < parcel.place) && test.test(parcel)) {
			return this.aside.pollFirst();
		}
		for (Lane lane : this.lanes.descendingMap().values()) {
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
	Stage without(Predicate<Object> test, List<Object> removed) {
		Predicate<Object> stays = (item) -> !Items.isDead(item) && !(test.test(item) && removed.add(item));
		Stage rest = new Stage();
		this.lanes.forEach((priority, lane) -> lane.copyTo(rest.lane(priority, 1), stays));
		this.aside.stream().filter(stays).forEach(rest.aside::add);
		return rest;
	}

	/** Returns the earliest submission time of the given head and the heads in here. */
	long oldestSubmission(@Nullable Object head) {
		long oldest = earlier(submissionOf(head), submissionOf(firstAside()));
		for (Lane lane : this.lanes.values()) {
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

	private @Nullable Parcel<?> firstAside() {
		while (!this.aside.isEmpty() && Items.isDead(this.aside.first())) {
			this.aside.pollFirst();
		}
		return this.aside.isEmpty() ? null : this.aside.first();
	}

	/** Closes the empty lanes. Does not throw, as the caller may have an item in hand. */
	void tidy() {
		try {
			this.lanes.values().removeIf(Lane::isEmpty);
		}
		catch (OutOfMemoryError ex) {
			// An empty lane also goes when it is first.
		}
	}

}
