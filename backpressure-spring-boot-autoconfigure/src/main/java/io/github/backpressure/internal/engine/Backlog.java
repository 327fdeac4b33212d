package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.internal.support.OutOfMemory;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Accepted work, in the order in which it starts. An item is an {@link Entry}, or a bare
 * {@code Runnable}, which saves memory by getting its entry only as it leaves.
 */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
final class Backlog {

	/*
	 * Producers add to a lock-free inbox. Whoever holds the lock is its single consumer.
	 * In FIFO order workers take straight from the inbox. To reorder, search or remove,
	 * its items are first moved to the deques, which then come before it. `staged` is
	 * raised before an item leaves the inbox, so hasWork() never misses one. Items of a
	 * kind that is passed over move on from there to `passed`.
	 *
	 * An entry that is settled while it waits stays behind, dead, until a worker passes
	 * it or the dead outnumber the living. Whatever needs memory is done before an item
	 * is removed, so a full heap loses none.
	 */

	private static final int INBOX_CHUNK = 1024;

	private static final int DEAD_TOLERATED = 256;

	private static final BiConsumer<Backlog, ChannelEntry<?>> BRING_BACK = Backlog::tryBringBack;

	/**
	 * The items that only their own threads can take. Each is listed before it is added.
	 */
	final Set<CallerEntry<?>> callers = ConcurrentHashMap.newKeySet();

	private final Queue<Object> inbox = new MpscUnboundedAtomicArrayQueue<>(INBOX_CHUNK);

	private final AtomicInteger deaths = new AtomicInteger();

	/** A monitor, because waiting for one needs no heap. It guards the keys too. */
	private final Object lock;

	final KeyLimits keys;

	private final Runnable purge = () -> removeItems((item) -> false);

	private final QueueOrder order;

	private final Function<Runnable, Entry<?>> entries;

	private final OutOfMemory outOfMemory;

	@GuardedBy("lock")
	private Deques deques;

	@GuardedBy("lock")
	private TreeSet<ChannelEntry<?>> aside = new TreeSet<>(
			Comparator.comparingLong((entry) -> entry.positionWhenSetAside));

	/** Replaced under the lock. */
	private volatile PassedKinds passed;

	/** The lane of the item that {@link #head()} last returned, if it is in one. */
	@GuardedBy("lock")
	private PassedKinds.@Nullable Lane headLane;

	private volatile boolean staged;

	private volatile boolean paused;

	private volatile boolean halted;

	/**
	 * Creates an empty backlog.
	 * @param entries makes the entry of a bare task
	 */
	Backlog(QueueOrder order, KeyLimits keys, Function<Runnable, Entry<?>> entries, OutOfMemory outOfMemory) {
		this.order = order;
		this.lock = keys;
		this.keys = keys;
		this.deques = newDeques();
		this.passed = new PassedKinds(order, this::newDeques);
		this.entries = entries;
		this.outOfMemory = outOfMemory;
	}

	private Deques newDeques() {
		return (this.order == QueueOrder.FAIR) ? new FairDeques(this.keys)
				: new PriorityDeques(this.order == QueueOrder.PRIORITY, this.keys);
	}

	Entry<?> entryOf(Object item) {
		return (item instanceof Entry<?> entry) ? entry : this.entries.apply((Runnable) item);
	}

	void add(Object item) {
		this.inbox.offer(item);
	}

	/** Keeps an entry where no worker takes it, but every search finds it. */
	void setAside(ChannelEntry<?> entry) {
		synchronized (this.lock) {
			entry.positionWhenSetAside = entry.position;
			this.aside.add(entry);
		}
	}

	/** Puts an entry at its position, if it is aside. */
	void bringBack(ChannelEntry<?> entry) {
		this.outOfMemory.retry(BRING_BACK, this, entry);
	}

	private void tryBringBack(ChannelEntry<?> entry) {
		synchronized (this.lock) {
			stage();
			if (entry.isWaiting() && this.aside.contains(entry)) {
				((PriorityDeques) this.deques).insert(entry);
				this.aside.remove(entry);
				this.staged = true;
			}
		}
	}

	/** Returns whether a worker might find something to take. Takes no lock. */
	boolean hasWork() {
		return (!this.inbox.isEmpty() || this.staged || hasPassed()) && !isPaused();
	}

	/** Returns whether items may be waiting that other kinds can pass. */
	boolean hasPassed() {
		return this.passed.hasAny();
	}

	/** Returns whether an item might go ahead of held ones. Takes no lock. */
	boolean wouldPass(Object item) {
		return this.keys.isLimiting() || (hasPassed() && !this.passed.hasLaneFor(item));
	}

	/** Hides the items of a kind from workers until {@link #recheckPassed}. */
	void passOver(String kind) {
		synchronized (this.lock) {
			this.passed.hold(kind);
		}
	}

	/**
	 * Shows workers the passed kinds that are worth judging again.
	 * @param ended the kind whose permit has just been released
	 */
	void recheckPassed(@Nullable String ended) {
		if (!hasPassed()) {
			return;
		}
		synchronized (this.lock) {
			this.passed.recheck(ended, System.nanoTime());
		}
	}

	/** As {@link Deques#recheck}. */
	boolean recheckKey(@Nullable String key) {
		synchronized (this.lock) {
			boolean inLane = this.passed.recheckKey(key);
			return this.deques.recheck(key) || inLane;
		}
	}

	boolean isPaused() {
		return this.paused || this.halted;
	}

	/** Once this has returned for a pause, workers get nothing more. */
	void setPaused(boolean paused) {
		synchronized (this.lock) {
			this.paused = paused;
		}
	}

	/** Pauses for good, which leaves all work to {@link #drainNext()}. */
	void halt() {
		this.halted = true;
	}

	/** Takes the head if it passes the test, which runs under the lock. */
	@Nullable Entry<?> pollIf(Predicate<Entry<?>> test) {
		synchronized (this.lock) {
			Entry<?> head = isPaused() ? null : headEntry();
			return (head != null && test.test(head)) ? removeHead(head) : null;
		}
	}

	/** Takes the head if it is a bare task of the given class. */
	@Nullable Runnable pollBare(Class<?> type) {
		synchronized (this.lock) {
			Object head = isPaused() ? null : head();
			if (head == null || head instanceof Entry || head.getClass() != type) {
				return null;
			}
			return removeHead((Runnable) head);
		}
	}

	/** Returns the head, during a pause too. */
	@Nullable Entry<?> peek() {
		synchronized (this.lock) {
			return headEntry();
		}
	}

	/** Takes the head, during a pause too, or else the first entry that is aside. */
	@Nullable Entry<?> drainNext() {
		synchronized (this.lock) {
			this.passed.readyAll();
			this.keys.lift();
			Entry<?> head = headEntry();
			return (head != null) ? removeHead(head) : removeAside(firstAside());
		}
	}

	/** Takes the oldest discardable entry of lowest priority, if it passes the test. */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test) {
		synchronized (this.lock) {
			if (hasPassed()) {
				stage();
				return this.passed.pollDiscardable(test, this.deques);
			}
			// Mostly that is the head, and nothing has to be staged to find it.
			if (head() instanceof Entry<?> head && head.isDiscardable() && !this.staged && this.aside.isEmpty()) {
				return test.test(head) ? removeHead(head) : null;
			}
			stage();
			Object head = head();
			ChannelEntry<?> aside = firstAside();
			boolean asideIsOldest = aside != null
					&& !(head instanceof ChannelEntry<?> first && first.position < aside.positionWhenSetAside);
			return (asideIsOldest && test.test(aside)) ? removeAside(aside) : this.deques.pollDiscardable(test);
		}
	}

	/** Removes and returns the entries that pass the test, and forgets the dead. */
	List<Entry<?>> removeAll(Predicate<Entry<?>> test) {
		List<Entry<?>> removed = new ArrayList<>();
		removeItems((item) -> {
			Entry<?> entry = entryOf(item);
			return test.test(entry) && removed.add(entry);
		});
		return removed;
	}

	private void removeItems(Predicate<Object> test) {
		synchronized (this.lock) {
			stage();
			PassedKinds passed = this.passed.without(test);
			Deques deques = this.deques.without(test);
			TreeSet<ChannelEntry<?>> aside = new TreeSet<>(this.aside.comparator());
			this.aside.stream().filter((entry) -> entry.isWaiting() && !test.test(entry)).forEach(aside::add);
			this.deques = deques;
			this.aside = aside;
			this.passed = passed;
			this.headLane = null;
			this.staged = !this.deques.isEmpty();
		}
	}

	/** Notes that an entry has stopped waiting without being taken. */
	void noteDeath(int living) {
		if (this.deaths.incrementAndGet() > Math.max(DEAD_TOLERATED, living)) {
			this.deaths.set(0);
			OutOfMemory.tolerate(this.purge);
		}
	}

	/** Returns the earliest submission time that is known without a search. */
	long oldestSubmission() {
		synchronized (this.lock) {
			long oldest = ItemDeque.earlier(ItemDeque.submissionOf(firstUnpassed()),
					ItemDeque.submissionOf(firstAside()));
			return ItemDeque.earlier(ItemDeque.earlier(oldest, this.deques.oldestSubmission()),
					this.passed.oldestSubmission());
		}
	}

	@GuardedBy("lock")
	private @Nullable ChannelEntry<?> firstAside() {
		while (!this.aside.isEmpty() && !this.aside.first().isWaiting()) {
			this.aside.pollFirst();
		}
		return this.aside.isEmpty() ? null : this.aside.first();
	}

	@GuardedBy("lock")
	private @Nullable Entry<?> removeAside(@Nullable ChannelEntry<?> entry) {
		return (entry != null && this.aside.remove(entry)) ? entry : null;
	}

	@GuardedBy("lock")
	private @Nullable Entry<?> headEntry() {
		Object head = head();
		return (head != null) ? entryOf(head) : null;
	}

	/** Returns the living item that goes next. */
	@GuardedBy("lock")
	private @Nullable Object head() {
		Object other = firstUnpassed();
		if (!hasPassed()) {
			return other;
		}
		for (PassedKinds.Lane lane; (lane = this.passed.laneBefore(other)) != null;) {
			Object head = lane.head();
			if (head != null) {
				this.headLane = lane;
				return head;
			}
		}
		this.headLane = null;
		return other;
	}

	/** Returns the first living item of a kind that is not being passed over. */
	@GuardedBy("lock")
	private @Nullable Object firstUnpassed() {
		boolean limiting = this.keys.isLimiting();
		if (limiting) {
			this.keys.advance();
		}
		if (limiting || this.order != QueueOrder.FIFO) {
			stage();
		}
		while (true) {
			Object head = this.staged ? this.deques.peek() : null;
			if (head == null) {
				if (this.staged && this.deques.isEmpty()) {
					this.staged = false;
				}
				// Only the deques know whether a key is held.
				head = limiting ? null : this.inbox.peek();
			}
			if (head == null || !(ItemDeque.isDead(head) || (hasPassed() && this.passed.divert(head)))) {
				return head;
			}
			removeFirstUnpassed();
		}
	}

	/** Removes the item that {@link #head()} has just returned, and returns it. */
	@GuardedBy("lock")
	private <T> T removeHead(T head) {
		if (!hasPassed()) {
			removeFirstUnpassed();
		}
		else if (this.headLane != null) {
			this.passed.removeHead(this.headLane, head);
		}
		else {
			this.passed.onOtherTaken();
			removeFirstUnpassed();
		}
		return head;
	}

	@GuardedBy("lock")
	private void removeFirstUnpassed() {
		if (!this.staged) {
			this.inbox.poll();
			return;
		}
		this.deques.removeFirst();
		if (this.deques.isEmpty()) {
			this.staged = false;
		}
	}

	@GuardedBy("lock")
	private void stage() {
		// Counted first, so that producers cannot keep the lock's holder here.
		for (int left = this.inbox.size(); left > 0; left--) {
			this.deques.add(this.inbox.element());
			if (!this.staged) {
				this.staged = true;
			}
			this.inbox.remove();
		}
	}

}
