package io.github.backpressure.queue;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Permit;
import org.jspecify.annotations.Nullable;

/**
 * The permits that consumers hold, one to a thread. A permit is for one item, which is
 * measured, or for a batch of items so tiny that judging each would cost more than the
 * item. Whoever removes a permit from the table releases it, so none is released twice.
 */
final class Permits {

	/** A judgement takes microseconds, which so many items share unnoticed. */
	private static final int BATCH_SIZE = 1024;

	private final ConcurrentMap<Thread, Held> held = new ConcurrentHashMap<>();

	/** Moves when every batch is to end. */
	private final AtomicInteger epoch = new AtomicInteger();

	private final Gate gate;

	Permits(Gate gate) {
		this.gate = gate;
	}

	/** Makes a permit the calling thread's. Half of the tiny items begin a batch. */
	Held hold(Permit permit, int epoch) {
		try {
			boolean batch = this.gate.exempts(permit.profile()) && ThreadLocalRandom.current().nextBoolean();
			Held held = new Held(permit, epoch, batch);
			this.held.put(Thread.currentThread(), held);
			return held;
		}
		catch (OutOfMemoryError ex) {
			this.held.remove(Thread.currentThread());
			this.gate.abandon(permit);
			throw ex;
		}
	}

	@Nullable Held current() {
		return this.held.get(Thread.currentThread());
	}

	/** Returns the calling thread's permit, if that covers one more tiny item. */
	@Nullable Held batch() {
		Held held = current();
		return (held != null && held.itemsLeft > 0 && held.epoch == epoch()) ? held : null;
	}

	int epoch() {
		return this.epoch.get();
	}

	void endBatches() {
		this.epoch.incrementAndGet();
	}

	/** Keeps the gate from learning the cost of the calling thread's item. */
	void discardMeasurement() {
		Held held = current();
		if (held != null) {
			held.measured = false;
		}
	}

	/** Releases the calling thread's permit, and returns whether it had one. */
	boolean release() {
		Held held = this.held.remove(Thread.currentThread());
		if (held != null && held.measured) {
			this.gate.finish(held.permit, true);
		}
		else if (held != null) {
			this.gate.abandon(held.permit);
		}
		return held != null;
	}

	/** Releases the permits of threads that have ended, and returns whether any had. */
	boolean reclaimFromDead() {
		return reclaim((thread) -> !thread.isAlive());
	}

	void reclaimAll() {
		reclaim((thread) -> true);
	}

	private boolean reclaim(Predicate<Thread> gone) {
		boolean reclaimed = false;
		for (Map.Entry<Thread, Held> entry : this.held.entrySet()) {
			if (gone.test(entry.getKey()) && this.held.remove(entry.getKey(), entry.getValue())) {
				this.gate.abandon(entry.getValue().permit);
				reclaimed = true;
			}
		}
		return reclaimed;
	}

	/** One consumer's permit. Its mutable fields are confined to that thread. */
	static final class Held {

		final Permit permit;

		private final int epoch;

		boolean measured;

		int itemsLeft;

		private Held(Permit permit, int epoch, boolean batch) {
			this.permit = permit;
			this.epoch = epoch;
			this.measured = !batch;
			this.itemsLeft = batch ? BATCH_SIZE : 0;
		}

	}

}
