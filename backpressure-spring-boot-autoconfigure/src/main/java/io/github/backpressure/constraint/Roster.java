package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;

import io.github.backpressure.resource.Machine;

/**
 * The default tracker, which also adds up its tasks. Blocked ones are many and seldom
 * change, so they <em>rest</em>: their sum stands until they are next read, and a
 * judgement passes over the others only.
 */
final class Roster implements TaskTracker {

	/** Guards the roster. A caller of its package-private methods holds it. */
	final Object lock = new Object();

	private final List<TrackedTask> awake;

	private final List<TrackedTask> resting = new ArrayList<>();

	private final IdentityHashMap<Gate, Tally> restingByGate = new IdentityHashMap<>(2);

	private final Tally restingTally = new Tally();

	Roster(List<TrackedTask> tasks) {
		this.awake = new ArrayList<>(tasks);
	}

	@Override
	public void add(TrackedTask task) {
		synchronized (this.lock) {
			this.awake.add(task);
		}
	}

	@Override
	@SuppressWarnings("ReferenceEquality")
	public void remove(TrackedTask task) {
		synchronized (this.lock) {
			int place = task.restingAt;
			if (place >= this.resting.size() || this.resting.get(place) != task) {
				this.awake.remove(task);
				return;
			}
			this.resting.get(this.resting.size() - 1).restingAt = place;
			removeAt(this.resting, place);
			this.restingTally.subtract(task);
			Tally own = this.restingByGate.get(task.gate);
			if (own != null) {
				own.subtract(task);
			}
			if (this.resting.isEmpty()) {
				forgetSums();
			}
		}
	}

	@Override
	public List<TrackedTask> running() {
		synchronized (this.lock) {
			List<TrackedTask> all = new ArrayList<>(this.resting);
			all.addAll(this.awake);
			return Collections.unmodifiableList(all);
		}
	}

	int size() {
		return this.awake.size() + this.resting.size();
	}

	/** Returns the tasks that do not rest. */
	List<TrackedTask> awake() {
		return this.awake;
	}

	/** Returns all tasks, which the caller is about to read anew. */
	List<TrackedTask> wakeAll() {
		this.awake.addAll(this.resting);
		this.resting.clear();
		forgetSums();
		return this.awake;
	}

	private void forgetSums() {
		this.restingTally.clear();
		this.restingByGate.clear();
	}

	/** Adds up the tasks as a gate's head would meet them. */
	Outlook outlook(Gate gate, Machine machine, double foreignCores, double baseBytes, long now) {
		double maxHeap = machine.maxHeap();
		Tally all = new Tally();
		Tally own = new Tally();
		// Upward: Java 17 compiles a loop that counts down to zero twice.
		for (int i = 0; i < this.awake.size(); i++) {
			TrackedTask task = this.awake.get(i);
			if (task.released) {
				continue;
			}
			Tally.assess(task, maxHeap, now);
			if (!task.busy) {
				rest(task);
				removeAt(this.awake, i--);
				continue;
			}
			all.addBusy(task, maxHeap, now);
			if (task.gate == gate) {
				own.add(task);
			}
		}
		all.add(this.restingTally);
		Tally ownResting = this.restingByGate.get(gate);
		if (ownResting != null) {
			own.add(ownResting);
		}
		return all.toOutlook(own, machine.cores(), foreignCores, maxHeap, baseBytes);
	}

	private void rest(TrackedTask task) {
		// What allocates comes first, so that a full heap leaves the sums right.
		Tally own = this.restingByGate.computeIfAbsent(task.gate, (gate) -> new Tally());
		task.restingAt = this.resting.size();
		this.resting.add(task);
		this.restingTally.add(task);
		own.add(task);
	}

	private static void removeAt(List<TrackedTask> tasks, int index) {
		int last = tasks.size() - 1;
		tasks.set(index, tasks.get(last));
		tasks.remove(last);
	}

}
