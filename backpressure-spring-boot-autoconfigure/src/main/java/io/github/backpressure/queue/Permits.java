package io.github.backpressure.queue;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Predicate;

import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Permit;

/**
 * The permits that consumers hold, one to a thread. Whoever removes a permit from the
 * table releases it, so none is released twice.
 */
final class Permits {

	private final ConcurrentMap<Thread, Permit> held = new ConcurrentHashMap<>();

	private final Gate gate;

	Permits(Gate gate) {
		this.gate = gate;
	}

	/** Makes a permit the calling thread's. */
	void hold(Permit permit) {
		try {
			this.held.put(Thread.currentThread(), permit);
		}
		catch (OutOfMemoryError ex) {
			this.held.remove(Thread.currentThread());
			this.gate.abandon(permit);
			throw ex;
		}
	}

	/** Releases the calling thread's permit, and optionally learns the item's cost. */
	void release(boolean learn) {
		Permit permit = this.held.remove(Thread.currentThread());
		if (permit != null && learn) {
			this.gate.finish(permit, true);
		}
		else if (permit != null) {
			this.gate.abandon(permit);
		}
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
		for (Map.Entry<Thread, Permit> entry : this.held.entrySet()) {
			if (gone.test(entry.getKey()) && this.held.remove(entry.getKey(), entry.getValue())) {
				this.gate.abandon(entry.getValue());
				reclaimed = true;
			}
		}
		return reclaimed;
	}

}
