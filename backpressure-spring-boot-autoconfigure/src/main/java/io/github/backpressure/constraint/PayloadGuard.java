package io.github.backpressure.constraint;

import java.util.Objects;
import java.util.function.LongSupplier;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.GarbageCollection;
import org.jspecify.annotations.Nullable;

/**
 * Tells when what queued tasks refer to is about to exhaust the heap, which can happen
 * long before capacity is reached. Garbage must never cost a caller its task, so a
 * suspicion is first confirmed by a full collection.
 */
final class PayloadGuard {

	/**
	 * One young generation's worth of survivors can carry the heap from here to its
	 * limit.
	 */
	private static final double SUSPICION = 0.6;

	/** How many collections may come in a row before their spacing is enforced. */
	private static final int BURST = 8;

	/** From this part of the depth that fills the heap, a backlog counts as large. */
	private static final double NEARLY = 0.9;

	/** So many more tasks can fill the heap; fewer are a backlog's ordinary swing. */
	private static final int SURGE = 8;

	private static final GarbageCollection NONE = new GarbageCollection(0, 0, false);

	private final Machine machine;

	private final LongSupplier heldByTasks;

	/**
	 * The least use of the heap seen since the backlog was last empty, which bounds what
	 * is live beside it. A lost update does no harm.
	 */
	private volatile long baseline;

	/** The last collection taken into account; only a later one is followed. */
	private volatile GarbageCollection seen = NONE;

	/** The least that has been queued since that collection. */
	private volatile int lowestDepth;

	private volatile @Nullable Finding finding;

	PayloadGuard(Machine machine, LongSupplier heldByTasks) {
		this.machine = machine;
		this.heldByTasks = heldByTasks;
		this.baseline = machine.usedHeap();
	}

	boolean isFull(int queued, double threshold) {
		GarbageCollection last = lastCollection();
		forgetFormerBacklog(queued);
		if (queued <= 0) {
			this.baseline = this.machine.usedHeap();
			this.seen = last;
			this.lowestDepth = 0;
			return false;
		}
		follow(last, queued);
		boolean surge = queued - this.lowestDepth >= SURGE;
		if (!surge && last.usedAfter() < SUSPICION * limit(threshold)) {
			return false;
		}
		long used = this.machine.usedHeap();
		// A concurrent cycle frees garbage long before it ends, and a flood can take the
		// room in between: no collection then tells that the baseline was garbage.
		lowerBaseline(used);
		double limit = limit(threshold);
		if (used < limit) {
			return false;
		}
		Finding finding = this.finding;
		boolean grown = surge || (finding != null && queued > finding.depth());
		// Eden is collected when it is full. The rest can fill with no collection at all:
		// with large arrays on G1, and with anything on ZGC.
		long retained = grown ? Math.max(last.usedAfter(), used - this.machine.usedEden()) : last.usedAfter();
		long now = this.machine.nanoTime();
		if (finding != null && finding.isFresh(now)) {
			if (finding.near() && queued >= ((used < finding.brink()) ? 1 : NEARLY) * finding.fullAt()) {
				return true;
			}
			// Depth says nothing of tasks that are larger than those measured; bytes do.
			if (queued < finding.fullAt() && (used < finding.brink() || !finding.mayRepeat(retained, last, now))) {
				return false;
			}
		}
		if (retained - this.heldByTasks.getAsLong() < SUSPICION * limit) {
			return false;
		}
		return queued >= verify(finding, queued, threshold).fullAt();
	}

	/** A task was let in unchecked, so the backlog may have emptied unseen. */
	void skip() {
		forgetFormerBacklog(0);
	}

	private GarbageCollection lastCollection() {
		return Objects.requireNonNullElse(this.machine.lastCollection(), NONE);
	}

	/** What follows a backlog that has halved is another, perhaps of small tasks. */
	private void forgetFormerBacklog(int queued) {
		Finding finding = this.finding;
		if (finding != null && finding.near() && queued <= Math.min(finding.depth(), finding.fullAt()) / 2) {
			this.finding = null;
		}
	}

	private void follow(GarbageCollection last, int queued) {
		if (last.count() > this.seen.count()) {
			this.seen = last;
			lowerBaseline(last.usedAfter());
			this.lowestDepth = queued;
		}
		else if (queued < this.lowestDepth) {
			this.lowestDepth = queued;
		}
	}

	private void lowerBaseline(long used) {
		if (used < this.baseline) {
			this.baseline = used;
		}
	}

	/**
	 * A heap that was already full is not the backlog's doing: refusing cures nothing.
	 */
	private double limit(double threshold) {
		double maxHeap = this.machine.maxHeap();
		return Math.max(threshold * maxHeap, (this.baseline + maxHeap) / 2);
	}

	@SuppressWarnings("ReferenceEquality") // Another producer may have verified
											// meanwhile.
	private synchronized Finding verify(@Nullable Finding outdated, int queued, double threshold) {
		Finding finding = this.finding;
		if (finding != null && finding != outdated) {
			return finding;
		}
		long start = this.machine.nanoTime();
		long held = this.heldByTasks.getAsLong();
		this.machine.collectGarbage();
		long now = this.machine.nanoTime();
		GarbageCollection last = lastCollection();
		long spacing = HeapRefresher.spacing(now - start);
		long owed = (finding != null) ? Math.max(finding.affordableAt() - now, -BURST * spacing) : -BURST * spacing;
		long affordableAt = now + Math.min(0, owed) + spacing;
		if (!last.full()) {
			finding = new Finding(queued, Integer.MAX_VALUE, false, 0, last.count(), now + spacing, affordableAt);
		}
		else {
			follow(last, queued);
			double live = last.usedAfter() - Math.max(held, this.heldByTasks.getAsLong());
			// All growth is put down to the backlog, which gives the depth that fills it.
			double perTask = Math.max(1, (live - this.baseline) / queued);
			double fullAt = Math.min(Integer.MAX_VALUE - 1, queued + (limit(threshold) - live) / perTask);
			finding = new Finding(queued, (int) Math.max(1, fullAt), NEARLY * fullAt < queued + 1,
					(last.usedAfter() + this.machine.maxHeap()) / 2, last.count(), now + spacing, affordableAt);
		}
		this.finding = finding;
		return finding;
	}

	/**
	 * The result of asking for a full collection.
	 *
	 * @param depth how many tasks were queued
	 * @param fullAt the depth at which the backlog fills the heap; the largest int if
	 * that is not known
	 * @param near whether that was measured close by, and is more than an extrapolation
	 * @param brink the use of the heap at which half of the room then left is gone
	 * @param collection the count of collections at the time
	 * @param expiresAt when it no longer counts
	 * @param affordableAt from when another collection is within the rate
	 */
	private record Finding(int depth, int fullAt, boolean near, long brink, long collection, long expiresAt,
			long affordableAt) {

		boolean isFresh(long now) {
			return now - this.expiresAt < 0;
		}

		/**
		 * Garbage in eden reaches the brink again and again, so that has a limited rate.
		 */
		boolean mayRepeat(long retained, GarbageCollection last, long now) {
			// Once the JVM needs full collections itself, eden is all the room that is
			// left.
			boolean strained = last.full() && last.count() > this.collection;
			return now - this.affordableAt >= 0 || strained
					|| (retained >= this.brink && this.fullAt < Integer.MAX_VALUE);
		}

	}

}
