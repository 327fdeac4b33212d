package io.github.backpressure.constraint;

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

	private final Machine machine;

	private final LongSupplier heldByTasks;

	/**
	 * At most what was live when the backlog was last empty. A lost update does no harm.
	 */
	private volatile long baseline;

	private volatile @Nullable Finding finding;

	PayloadGuard(Machine machine, LongSupplier heldByTasks) {
		this.machine = machine;
		this.heldByTasks = heldByTasks;
		this.baseline = machine.usedHeap();
	}

	boolean isFull(int queued, double threshold) {
		if (queued <= 0) {
			this.baseline = this.machine.usedHeap();
			return false;
		}
		GarbageCollection last = this.machine.lastCollection();
		if (last == null) {
			return false;
		}
		if (last.usedAfter() < this.baseline && this.machine.usedHeap() < this.baseline) {
			this.baseline = last.usedAfter();
		}
		// A heap that was already full is not the backlog's doing, and refusing cures
		// nothing.
		double maxHeap = this.machine.maxHeap();
		double limit = Math.max(threshold * maxHeap, (this.baseline + maxHeap) / 2);
		if (last.usedAfter() < SUSPICION * limit || this.machine.usedHeap() < limit) {
			return false;
		}
		Finding finding = this.finding;
		if (finding == null || !finding.covers(queued, this.machine.nanoTime())) {
			if (last.usedAfter() - this.heldByTasks.getAsLong() < SUSPICION * limit) {
				return false;
			}
			finding = verify(queued, limit);
		}
		return queued >= finding.fullAt();
	}

	private synchronized Finding verify(int queued, double limit) {
		long start = this.machine.nanoTime();
		Finding finding = this.finding;
		if (finding != null && finding.covers(queued, start)) {
			return finding;
		}
		long baseline = this.baseline;
		long held = this.heldByTasks.getAsLong();
		this.machine.collectGarbage();
		long now = this.machine.nanoTime();
		GarbageCollection last = this.machine.lastCollection();
		long expiresAt = now + HeapRefresher.spacing(now - start);
		if (last == null || !last.full()) {
			finding = new Finding(Integer.MAX_VALUE, false, expiresAt);
		}
		else {
			double live = last.usedAfter() - Math.max(held, this.heldByTasks.getAsLong());
			// All growth is put down to the backlog, which gives the depth that fills it.
			double perTask = Math.max(1, (live - baseline) / queued);
			double fullAt = Math.min(Integer.MAX_VALUE, queued + (limit - live) / perTask);
			finding = new Finding((int) Math.max(1, fullAt), fullAt < 1.1 * queued + 1, expiresAt);
		}
		this.finding = finding;
		return finding;
	}

	/**
	 * The result of a full collection.
	 *
	 * @param fullAt the depth at which the backlog fills the heap
	 * @param near whether that was measured close by, and is more than an extrapolation
	 * @param expiresAt when it no longer counts
	 */
	private record Finding(int fullAt, boolean near, long expiresAt) {

		boolean covers(int queued, long now) {
			return now - this.expiresAt < 0 && (this.near || queued < this.fullAt);
		}

	}

}
