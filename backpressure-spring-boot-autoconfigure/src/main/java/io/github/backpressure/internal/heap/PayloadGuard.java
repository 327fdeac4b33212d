package io.github.backpressure.internal.heap;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.GarbageCollection;
import org.jspecify.annotations.Nullable;

/**
 * Tells when what queued tasks refer to is about to exhaust the heap, which can happen
 * long before capacity is reached. Garbage must never cost a caller its task, so a
 * suspicion is first confirmed by a collection, for which the submitter waits.
 * <p>
 * The <em>limit</em> is the live heap at which work is refused. The room above it has
 * three parts. A backlog that seems to have taken the first, up to the <em>brink</em>, is
 * measured even on an empty budget, as the alternative is to run out of memory. The other
 * two are for the payloads on their way in, and for the collector to work in.
 * <p>
 * The estimate's lock guards it. That lock is not held during a collection.
 */
public final class PayloadGuard {

	/**
	 * The payloads to keep room for: the one just admitted, the one that its submitter
	 * makes next, and one for the gaps between them.
	 */
	private static final int SPARE_PAYLOADS = 3;

	/** A measurement stands this long at least, and then until another is affordable. */
	private static final long MEASUREMENT_LIFE_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** A producer that has filled the heap is taken to go on for this long. */
	private static final long FLOOD_NANOS = TimeUnit.SECONDS.toNanos(30);

	private final Machine machine;

	private final LongSupplier heldByTasks;

	private final ExplicitGc gc;

	private final BacklogEstimate estimate;

	private volatile @Nullable Measurement measurement;

	/** The last that found a backlog near the limit. It is a hint for the next one. */
	private volatile @Nullable Measurement flood;

	/** Tasks have been queued since the estimate was last updated. */
	private volatile boolean missedPayloads;

	public PayloadGuard(Machine machine, LongSupplier heldByTasks, ExplicitGc gc) {
		this.machine = machine;
		this.heldByTasks = heldByTasks;
		this.gc = gc;
		this.estimate = new BacklogEstimate(machine.usedHeap());
	}

	/**
	 * Returns whether the heap has no room for one more task.
	 * @param queued how many tasks hold a payload, running ones included
	 * @param threshold the part of the heap that may be live
	 * @param mayWait whether the caller may wait for a collection; one that may not is
	 * refused unconfirmed only past the brink
	 */
	public boolean isFull(int queued, double threshold, boolean mayWait) {
		Measurement known = measurementFor(queued);
		Levels levels = observe(queued, threshold);
		if (levels == null) {
			return false;
		}
		boolean full = known != null && queued >= known.fullAt();
		boolean fresh = known != null && this.machine.nanoTime() - known.takenAt() < MEASUREMENT_LIFE_NANOS;
		boolean urgent = !full && (passes(levels.lasting(), levels.brink()) || queued >= floodDepth());
		// At a constant depth, larger payloads show only in what collections leave.
		boolean suspect = full || passes(levels.estimated(), levels.limit())
				|| passes(levels.collected(), levels.ceiling());
		if (!urgent && (fresh || !suspect)) {
			return full;
		}
		long held = this.heldByTasks.getAsLong();
		CompletableFuture<Long> collection = this.gc.request(Math.max(levels.estimated(), levels.collected()), urgent);
		if (collection == null) {
			return full;
		}
		// Where the JVM ignores the request, the estimate has to decide.
		CompletableFuture<Boolean> verdict = collection.thenApply((measured) -> {
			long live = (measured < 0) ? Math.max(levels.estimated(), levels.collected()) : measured;
			return queued >= record(queued, live - Math.max(held, this.heldByTasks.getAsLong()), threshold).fullAt();
		});
		return mayWait ? verdict.join() : verdict.getNow(full || urgent);
	}

	/**
	 * Notes that a task was let in unchecked, so the backlog may have emptied unseen.
	 * @param hasPayload whether the backlog holds what the task refers to
	 */
	public void skip(boolean hasPayload) {
		if (this.measurement != null) {
			this.measurement = null;
		}
		if (hasPayload && !this.missedPayloads) {
			this.missedPayloads = true;
		}
	}

	/** What follows a backlog that has halved is another, perhaps of small tasks. */
	private @Nullable Measurement measurementFor(int queued) {
		Measurement known = this.measurement;
		if (known != null && queued <= Math.min(known.depth(), known.fullAt()) / 2) {
			this.measurement = null;
			return null;
		}
		return known;
	}

	/** Returns the depth at which a backlog has lately filled the heap, if one has. */
	private int floodDepth() {
		Measurement last = this.flood;
		return (last != null && this.machine.nanoTime() - last.takenAt() < FLOOD_NANOS) ? last.fullAt()
				: Integer.MAX_VALUE;
	}

	/** Updates the estimate, and returns null if the backlog cannot be at the limit. */
	private @Nullable Levels observe(int queued, double threshold) {
		synchronized (this.estimate) {
			GarbageCollection last = this.machine.lastCollection();
			long used = this.machine.usedHeap();
			if (this.missedPayloads) {
				this.missedPayloads = false;
				this.estimate.restart(queued, used, last);
			}
			// In a flood, the heap of an empty queue is full of the payloads that it had.
			if (queued <= 0 && floodDepth() == Integer.MAX_VALUE) {
				this.estimate.reset(used, this.machine.usedEden(), last);
				return null;
			}
			this.estimate.update(queued, used, last);
			long limit = limit(threshold, queued, this.estimate.liveBytes());
			if (used < limit || queued <= 0) {
				return null;
			}
			long collected = (last != null) ? Math.min(used, last.usedAfter()) : 0;
			long estimated = Math.min(this.estimate.liveBytes(), (queued > 1) ? used : collected);
			// Eden is collected when it is full. The rest can fill with no collection at
			// all: with large arrays on G1, and with anything on ZGC.
			long lasting = this.estimate.riseWasGarbage()
					? Math.min(estimated, Math.max(collected, used - this.machine.usedEden())) : estimated;
			return new Levels(limit, this.machine.maxHeap(), estimated, lasting, collected);
		}
	}

	/** Returns the live bytes at which to refuse. A heap already full gets a margin. */
	private long limit(double threshold, int queued, long live) {
		long maxHeap = this.machine.maxHeap();
		long baseline = this.estimate.baselineBytes();
		// A single task shows no trend. The baseline includes the first one's payload.
		long payload = (queued > 1) ? Math.max(0, live - baseline) / queued : 0;
		return Math.max(Math.min(Math.round(threshold * maxHeap), maxHeap - SPARE_PAYLOADS * payload),
				(baseline - payload + maxHeap) / 2);
	}

	/** Asks what running tasks hold only if that matters, as it takes a shared lock. */
	private boolean passes(long bytes, long level) {
		return bytes >= level && bytes - this.heldByTasks.getAsLong() >= level;
	}

	private Measurement record(int queued, long live, double threshold) {
		synchronized (this.estimate) {
			this.estimate.update(queued, this.machine.usedHeap(), this.machine.lastCollection());
			long limit = limit(threshold, queued, live);
			long baseline = this.estimate.baselineBytes();
			// Only new growth may overdraw the budget again.
			this.estimate.limitTo(limit);
			// All growth is put down to the backlog, which gives the depth that fills it.
			double filled = (double) (live - baseline) / Math.max(1, limit - baseline);
			int fullAt = (filled * (queued + SPARE_PAYLOADS) > queued) ? (int) Math.max(1, queued / filled)
					: Integer.MAX_VALUE;
			Measurement taken = new Measurement(queued, fullAt, this.machine.nanoTime());
			this.measurement = taken;
			Measurement flood = this.flood;
			// Tasks that ended during the collection may have hidden the flood.
			this.flood = (fullAt < Integer.MAX_VALUE) ? taken : (flood == null) ? null
					: new Measurement(queued, queued + Math.max(1, queued / 2), flood.takenAt());
			return taken;
		}
	}

	/**
	 * The heap at a submission, in bytes.
	 *
	 * @param limit the live heap at which work is refused
	 * @param max a full heap
	 * @param estimated what is live, if the heap's rise with the backlog is payloads
	 * @param lasting the same, less what the JVM is likely to collect by itself
	 * @param collected what the last collection left
	 */
	private record Levels(long limit, long max, long estimated, long lasting, long collected) {

		long brink() {
			return this.limit + (this.max - this.limit) / 3;
		}

		/** Collectors clean the old generation before garbage takes them this far. */
		long ceiling() {
			return (this.limit + this.max) / 2;
		}

	}

	/**
	 * What an explicit collection showed.
	 *
	 * @param depth how many tasks were queued
	 * @param fullAt the depth at which the backlog fills the heap; the largest int if
	 * that is far off or not known
	 * @param takenAt when the collection ended
	 */
	private record Measurement(int depth, int fullAt, long takenAt) {
	}

}
