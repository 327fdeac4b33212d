package io.github.backpressure.internal.engine;

import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.Permit;

/**
 * Takes a worker's next entry: a place, the head, and the gate's permit for it. Confined
 * to the worker's thread, but for two counts that the keeper reads.
 */
final class TaskPoller {

	/** A sprint still shows the gate a task this often, to keep its knowledge fresh. */
	private static final int EXEMPT_RUN = 512;

	private final Dispatcher queue;

	private final Backlog backlog;

	private final WorkerSignal watch;

	private final @Nullable Gate gate;

	private final Predicate<Object> exempt;

	private final Predicate<Object> bareAndFree = this::isBareAndFree;

	private @Nullable Permit permit;

	/**
	 * The class of bare task that the gate last exempted, since the last regular pick.
	 */
	private @Nullable Class<?> exemptType;

	private boolean hasPlace;

	private boolean held;

	private int looks;

	private int picks;

	private int picksWhenJudged;

	TaskPoller(Dispatcher queue) {
		Gate gate = queue.gate;
		this.queue = queue;
		this.backlog = queue.backlog;
		this.watch = queue.crew.watch;
		this.gate = gate;
		this.exempt = (head) -> gate != null && gate.exempts(Items.profileOf(head));
	}

	/** Returns the entry to run next, or null if none may start. */
	@Nullable Entry<?> pick(boolean sprinting) {
		this.looks++;
		this.held = false;
		this.exemptType = null;
		while (true) {
			Object item = (this.gate != null) ? pollThrough(this.gate, sprinting) : poll(sprinting);
			if (item == null) {
				return null;
			}
			Entry<?> entry = Items.entryOfAccepted(item, this.queue);
			if (this.permit != null || !this.queue.deadline.expireIfLate(entry)) {
				this.picks++;
				return entry;
			}
		}
	}

	/**
	 * Takes the head for a sprinting worker, if it needs neither an entry nor a permit.
	 */
	@Nullable Runnable pickBare() {
		Object item = this.backlog.pollInSprint(this.bareAndFree);
		if (item != null) {
			this.looks++;
			this.picks++;
		}
		return (Runnable) item;
	}

	private boolean isBareAndFree(Object head) {
		if (head instanceof Entry) {
			return false;
		}
		if (this.gate == null || head.getClass() == this.exemptType) {
			return true;
		}
		this.exemptType = this.exempt.test(head) ? head.getClass() : null;
		return this.exemptType != null;
	}

	private @Nullable Object poll(boolean sprinting) {
		if (!keepPlace()) {
			return null;
		}
		return sprinting ? this.backlog.pollInSprint((any) -> true) : this.backlog.poll();
	}

	private @Nullable Object pollThrough(Gate gate, boolean sprinting) {
		if (sprinting && this.picks - this.picksWhenJudged < EXEMPT_RUN && keepPlace()) {
			Object item = this.backlog.pollInSprint(this.exempt);
			if (item != null || !this.backlog.hasWork()) {
				return item;
			}
		}
		// Judging runs the application's code, which may hang; it must not hold a place.
		leavePlace();
		while (this.watch.hasFreePlace() && !this.backlog.isPaused()) {
			Object head = this.backlog.peek();
			if (head == null) {
				gate.clearHold();
				return null;
			}
			if (head instanceof Entry<?> entry && this.queue.deadline.expireIfLate(entry)) {
				continue;
			}
			this.queue.keeper.wakeWithin(Watchdog.SLOW);
			Permit permit = gate.tryAcquire(Items.profileOf(head));
			if (permit == null) {
				this.held = true;
				return null;
			}
			Object item = pollWith(permit, gate);
			if (item != null) {
				return item;
			}
		}
		return null;
	}

	/**
	 * Takes the head, or else gives the permit back. Another worker may have taken the
	 * head that was judged, but the gate cannot tell that one from any other of its
	 * profile.
	 */
	@SuppressWarnings("ReferenceEquality") // Tasks that are alike share the instance.
	private @Nullable Object pollWith(Permit permit, Gate gate) {
		Object item = null;
		try {
			item = keepPlace() ? this.backlog.pollIf((head) -> Items.profileOf(head) == permit.profile()) : null;
			return item;
		}
		finally {
			if (item != null) {
				this.permit = permit;
				this.picksWhenJudged = this.picks;
			}
			else {
				gate.abandon(permit);
				leavePlace();
			}
		}
	}

	private boolean keepPlace() {
		if (this.hasPlace) {
			return !this.watch.isOverstaffed();
		}
		this.hasPlace = this.watch.takePlace();
		return this.hasPlace;
	}

	void leavePlace() {
		if (this.hasPlace) {
			this.hasPlace = false;
			this.watch.leavePlace();
		}
	}

	boolean hasPlace() {
		return this.hasPlace;
	}

	/** Hands over the gate's permit for the entry just picked, if it needed one. */
	@Nullable Permit takePermit() {
		Permit permit = this.permit;
		if (permit != null) {
			this.permit = null;
		}
		return permit;
	}

	/** Returns whether the last pick failed because the gate held the head. */
	boolean isHeld() {
		return this.held;
	}

	long recheckNanos() {
		return (this.gate != null) ? this.gate.recheckNanos() : 0;
	}

	/** A racy read, as is {@link #picks()}: a stale count costs one needless wake-up. */
	int looks() {
		return this.looks;
	}

	int picks() {
		return this.picks;
	}

}
