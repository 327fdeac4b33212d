package io.github.backpressure.internal.heap;

import io.github.backpressure.resource.Machine.GarbageCollection;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the live heap with a queue's backlog in it. The heap's rise is put down to
 * payloads only while the backlog grows deeper than it has been, so garbage beside a
 * standing backlog never counts. Not thread-safe.
 */
final class BacklogEstimate {

	/** A rise of which a collection leaves under this part was garbage. */
	private static final double SURVIVING = 0.25;

	/** The least use of the heap since the backlog was empty: a bound on other data. */
	private long baselineBytes;

	/** The part of the baseline that was in Eden, and has met no collection yet. */
	private long youngBytes;

	private long liveBytes;

	/** The estimate as the last collection left it. */
	private long liveAtCollection;

	private boolean riseWasGarbage;

	private long collections;

	private long lastUsed;

	private int peakDepth;

	/** How far the heap has risen since the backlog reached its peak, in bytes. */
	private long riseSincePeak;

	private long submissionsSincePeak;

	BacklogEstimate(long used) {
		reset(used, 0, null);
	}

	/** Notes that the backlog is empty. */
	void reset(long used, long usedEden, @Nullable GarbageCollection last) {
		this.youngBytes = usedEden;
		this.baselineBytes = used;
		restart(0, used, last);
		this.riseWasGarbage = false;
	}

	/** Notes a backlog whose growth was not seen. All that is in use may be live. */
	void restart(int depth, long used, @Nullable GarbageCollection last) {
		this.liveBytes = used;
		this.liveAtCollection = used;
		this.lastUsed = used;
		// Until a collection shows otherwise, what Eden holds causes no urgent one.
		this.riseWasGarbage = true;
		this.collections = (last != null) ? last.count() : 0;
		setPeak(depth);
	}

	/** Notes a submission to a backlog of the given depth. */
	void update(int depth, long used, @Nullable GarbageCollection last) {
		long before = this.liveBytes;
		if (last != null && last.count() > this.collections) {
			follow(last);
		}
		// A concurrent cycle frees garbage long before it is reported.
		limitTo(used);
		if (this.liveBytes < before && depth < this.peakDepth) {
			// The estimate is now that of a shallower backlog, which may grow again.
			setPeak(depth);
		}
		this.riseSincePeak += Math.max(0, used - this.lastUsed);
		this.submissionsSincePeak++;
		this.lastUsed = used;
		if (depth > this.peakDepth) {
			// Producers that race see the depth in uneven steps; unchecked ones in leaps.
			long added = Math.min(depth - this.peakDepth, 2 * this.submissionsSincePeak);
			this.liveBytes += this.riseSincePeak * added / this.submissionsSincePeak;
			setPeak(depth);
		}
		else if (depth <= this.peakDepth / 2) {
			// What follows a backlog that has halved is another, perhaps of larger tasks.
			this.liveBytes -= (this.liveBytes - this.baselineBytes) / 2;
			setPeak(depth);
		}
		limitTo(used);
	}

	private void follow(GarbageCollection collection) {
		long rise = this.liveBytes - this.liveAtCollection;
		// What was freed is put down to older garbage first, or it would hide payloads.
		long older = Math.min(this.youngBytes, Math.max(0, this.liveBytes - collection.usedAfter()));
		this.baselineBytes = Math.max(0, this.baselineBytes - older);
		this.youngBytes = 0;
		if (collection.full()) {
			this.liveBytes = collection.usedAfter();
		}
		limitTo(collection.usedAfter());
		if (rise > 0) {
			this.riseWasGarbage = this.liveBytes - this.liveAtCollection < SURVIVING * rise;
		}
		this.liveAtCollection = this.liveBytes;
		this.lastUsed = Math.min(this.lastUsed, collection.usedAfter());
		this.collections = collection.count();
	}

	/** Lowers the estimate to at most so many bytes. */
	void limitTo(long bytes) {
		this.liveBytes = Math.min(this.liveBytes, bytes);
		this.baselineBytes = Math.min(this.baselineBytes, bytes);
	}

	private void setPeak(int depth) {
		this.peakDepth = depth;
		this.riseSincePeak = 0;
		this.submissionsSincePeak = 0;
	}

	long baselineBytes() {
		return this.baselineBytes;
	}

	long liveBytes() {
		return this.liveBytes;
	}

	/** Returns whether the last collection took back most of the estimate's rise. */
	boolean riseWasGarbage() {
		return this.riseWasGarbage;
	}

}
