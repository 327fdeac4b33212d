package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Predicate;

import io.github.backpressure.QueueOrder;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Accepted work, in the order in which it starts. An item is an {@link Entry}, or a bare
 * {@code Runnable} that needs none until it runs.
 */
final class Backlog {

	/*
	 * Producers add to a lock-free inbox. Whoever holds the lock is its single consumer.
	 * In FIFO order workers take straight from the inbox; to reorder, search or remove,
	 * its items are first moved to the stage, which then comes before it. `staged` is
	 * raised before an item leaves the inbox, so hasWork() never misses one.
	 *
	 * For a sprint the front of the inbox is set out on a tray, only while nothing is
	 * staged. Whoever takes the lock stages what is left on it first.
	 *
	 * An entry that ends while it waits stays behind, dead, until a worker passes it or
	 * the dead outnumber the living.
	 *
	 * ChannelEntries that are set aside are no work for a worker, but every search finds
	 * them.
	 */

	private static final int CHUNK = 1024;

	private static final int DEAD_TOLERATED = 256;

	private final Queue<Object> inbox = new MpscUnboundedAtomicArrayQueue<>(CHUNK);

	private final AtomicInteger deaths = new AtomicInteger();

	/** Records no owner, which saves the collector's write barrier on every task. */
	private final Lock lock = new StampedLock().asWriteLock();

	private final boolean prioritized;

	/** Guarded by the lock. */
	private PriorityDeques stage = new PriorityDeques();

	private volatile boolean staged;

	private volatile boolean paused;

	private volatile @Nullable PrefetchBuffer tray;

	Backlog(QueueOrder order) {
		this.prioritized = order == QueueOrder.PRIORITY;
	}

	void add(Object item) {
		this.inbox.offer(item);
	}

	/** Keeps a parcel out of line. */
	void setAside(ChannelEntry<?> parcel) {
		lock();
		try {
			this.stage.setAside(parcel);
		}
		finally {
			this.lock.unlock();
		}
	}

	/** Puts a parcel in line at the given place, if it is aside. */
	void bringBack(ChannelEntry<?> parcel, long place) {
		lock();
		try {
			stage();
			this.stage.bringBack(parcel, place);
		}
		finally {
			tidyAndUnlock();
		}
	}

	/** Returns whether a worker might find something to take. Takes no lock. */
	boolean hasWork() {
		return (!this.inbox.isEmpty() || this.tray != null || this.staged) && !this.paused;
	}

	boolean isPaused() {
		return this.paused;
	}

	/** Once this has returned for a pause, nothing more is handed out. */
	void setPaused(boolean paused) {
		lock();
		try {
			this.paused = paused;
		}
		finally {
			this.lock.unlock();
		}
	}

	/** Takes the head, which may be dead. */
	@Nullable Object poll() {
		lock();
		try {
			return this.paused ? null : removeHead();
		}
		finally {
			this.lock.unlock();
		}
	}

	/** Takes the living head if it passes the test, which runs under the lock. */
	@Nullable Object pollIf(Predicate<Object> test) {
		lock();
		try {
			Object head = this.paused ? null : livingHead();
			return (head != null && test.test(head)) ? removeStagedHead() : null;
		}
		finally {
			this.lock.unlock();
		}
	}

	/** As {@link #pollIf}, for a worker that will soon be back. The head may be dead. */
	@Nullable Object pollInSprint(Predicate<Object> test) {
		PrefetchBuffer tray = this.tray;
		if (tray == null || tray.isEmpty()) {
			tray = setOutTray();
		}
		return (tray != null) ? tray.pollIf(test) : this.staged || this.prioritized ? pollIf(test) : null;
	}

	private @Nullable PrefetchBuffer setOutTray() {
		if (this.prioritized || this.staged) {
			return null;
		}
		lock();
		try {
			if (this.paused || this.staged || this.inbox.isEmpty()) {
				return null;
			}
			PrefetchBuffer tray = new PrefetchBuffer();
			// Published empty first, so that hasWork() sees the items in transit.
			this.tray = PrefetchBuffer.EMPTY;
			tray.fillFrom(this.inbox);
			this.tray = tray;
			return tray;
		}
		finally {
			this.lock.unlock();
		}
	}

	/** Takes the lock, and with it whatever is left on the tray. */
	private void lock() {
		this.lock.lock();
		PrefetchBuffer tray = this.tray;
		if (tray == null) {
			return;
		}
		try {
			if (!tray.isEmpty()) {
				// Sized for a whole tray, so that nothing can fail once the items are
				// taken.
				ItemDeque lane = this.stage.lane(0, PrefetchBuffer.MAX_SIZE);
				tray.clear(lane::add);
				tidy();
			}
			this.tray = null;
		}
		catch (OutOfMemoryError ex) {
			tidyAndUnlock();
			throw ex;
		}
	}

	/** Returns the living head, during a pause too. */
	@Nullable Object peek() {
		lock();
		try {
			return livingHead();
		}
		finally {
			this.lock.unlock();
		}
	}

	/**
	 * Removes the oldest discardable entry of the lowest priority that passes the test.
	 */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test) {
		lock();
		try {
			// Mostly that is the head, and nothing has to be staged to find it.
			if (livingHead() instanceof Entry<?> head && head.isDiscardable() && !this.staged
					&& !this.stage.hasAside()) {
				return test.test(head) ? (Entry<?>) this.inbox.remove() : null;
			}
			stage();
			return this.stage.pollDiscardable(test, livingHead());
		}
		finally {
			tidyAndUnlock();
		}
	}

	/** Removes and returns the living items that pass the test, and forgets the dead. */
	List<Object> removeAll(Predicate<Object> test) {
		List<Object> removed = new ArrayList<>();
		lock();
		try {
			stage();
			this.stage = this.stage.without(test, removed);
			return removed;
		}
		finally {
			tidyAndUnlock();
		}
	}

	/** Notes that an entry has stopped waiting without being taken. */
	void noteDeath(int living) {
		if (this.deaths.incrementAndGet() > Math.max(DEAD_TOLERATED, living)) {
			this.deaths.set(0);
			try {
				removeAll((item) -> false);
			}
			catch (OutOfMemoryError ex) {
				// The caller has a future to end, and the dead can wait.
			}
		}
	}

	/**
	 * Returns the earliest submission time among the heads of the lanes that have one.
	 */
	long oldestSubmission() {
		lock();
		try {
			return this.stage.oldestSubmission(livingHead());
		}
		finally {
			this.lock.unlock();
		}
	}

	private @Nullable Object livingHead() {
		if (this.prioritized) {
			stage();
		}
		while (true) {
			Object head = this.staged ? this.stage.peek() : this.inbox.peek();
			if ((head != null) ? !Items.isDead(head) : !this.staged) {
				return head;
			}
			removeStagedHead();
		}
	}

	private @Nullable Object removeHead() {
		if (this.prioritized) {
			stage();
		}
		return removeStagedHead();
	}

	private @Nullable Object removeStagedHead() {
		if (!this.staged) {
			return this.inbox.poll();
		}
		Object head = this.stage.poll();
		if (!this.stage.hasLanes()) {
			this.staged = false;
		}
		return head;
	}

	private void stage() {
		// Counted first, so that producers cannot keep the lock holder here.
		for (int left = this.inbox.size(); left > 0; left--) {
			Object item = this.inbox.element();
			int priority = (this.prioritized && item instanceof Entry<?> entry) ? entry.profile().priority() : 0;
			this.stage.lane(priority, 1).add(item);
			if (!this.staged) {
				this.staged = true;
			}
			this.inbox.remove();
		}
	}

	private void tidy() {
		if (this.stage.hasLanes()) {
			this.stage.tidy();
		}
		this.staged = this.stage.hasLanes();
	}

	private void tidyAndUnlock() {
		try {
			tidy();
		}
		finally {
			this.lock.unlock();
		}
	}

}
