package io.github.backpressure.internal.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import org.jspecify.annotations.Nullable;

/**
 * A running task and the queued work that it may be waiting for: what it submitted, and
 * what its children submitted before they ended.
 */
final class ChildTasks {

	/**
	 * A task parked on a future is taken at its word. One that sleeps, or waits on a
	 * latch or lock, most likely does so for other reasons, and is given this long.
	 */
	private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

	private final Dispatcher queue;

	private final Thread thread;

	/** The nearest ancestor that was alive when anyone last looked. */
	private volatile @Nullable ChildTasks parent;

	/** Guarded by this, as are the next two. */
	private final Map<Dispatcher, ArrayDeque<Entry<?>>> children = new HashMap<>(2);

	private int adoptionsUntilPruning = 256;

	private boolean dissolved;

	/** Confined to the keeper's thread, as is the loan. */
	private long waitingSince = Entry.UNTIMED;

	@Nullable Compensation loan;

	ChildTasks(Dispatcher queue, Thread thread, @Nullable ChildTasks parent) {
		this.queue = queue;
		this.thread = thread;
		this.parent = parent;
		// Tasks that each submit the next would otherwise keep all their forebears.
		for (ChildTasks family = this; family != null; family = family.parent) {
			family.parent = living(family.parent);
		}
	}

	private static @Nullable ChildTasks living(@Nullable ChildTasks first) {
		ChildTasks family = first;
		while (family != null && family.isDissolved()) {
			family = family.parent;
		}
		return family;
	}

	private synchronized boolean isDissolved() {
		return this.dissolved;
	}

	void adopt(Entry<?> child) {
		for (ChildTasks family = this; family != null; family = family.parent) {
			if (family.add(child)) {
				family.queue.keeper.wakeWithin(Watchdog.FAST);
				return;
			}
		}
	}

	private synchronized boolean add(Entry<?> child) {
		if (this.dissolved) {
			return false;
		}
		this.children.computeIfAbsent(child.dispatcher, (key) -> new ArrayDeque<>()).addLast(child);
		if (--this.adoptionsUntilPruning == 0) {
			this.adoptionsUntilPruning = 256;
			for (ArrayDeque<Entry<?>> line : this.children.values()) {
				line.removeIf(Items::isDead);
				this.adoptionsUntilPruning += line.size();
			}
		}
		return true;
	}

	/** Ends the family with its task, leaving its queued children to an ancestor. */
	void dissolve() {
		List<Entry<?>> orphans = new ArrayList<>(0);
		synchronized (this) {
			this.dissolved = true;
			if (this.parent != null) {
				this.children.values().forEach(orphans::addAll);
			}
			this.children.clear();
		}
		orphans.stream().filter(Entry::isWaiting).forEach(this::adopt);
	}

	/** Returns the oldest queued child in each queue. */
	synchronized List<Entry<?>> eldest() {
		List<Entry<?>> eldest = new ArrayList<>();
		for (ArrayDeque<Entry<?>> line : this.children.values()) {
			while (!line.isEmpty() && !line.getFirst().isWaiting()) {
				line.removeFirst();
			}
			if (!line.isEmpty()) {
				eldest.add(line.getFirst());
			}
		}
		return eldest;
	}

	boolean isParked() {
		Thread.State state = this.thread.getState();
		return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
	}

	/** Looks at the task, and returns whether it seems to wait for its children. */
	boolean isWaiting(long now) {
		if (!isParked()) {
			this.waitingSince = Entry.UNTIMED;
			return false;
		}
		if (this.waitingSince == Entry.UNTIMED) {
			this.waitingSince = now;
			return false;
		}
		return LockSupport.getBlocker(this.thread) instanceof Future || now - this.waitingSince >= PATIENCE;
	}

}
