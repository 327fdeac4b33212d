package io.github.backpressure.constraint;

import java.util.Map;
import java.util.WeakHashMap;

import io.github.backpressure.internal.checkpoint.ConnectionPool;

/** Hands out the connections of every pool. Used under the budget's lock. */
final class ConnectionLimits {

	private final Map<ConnectionPool, ConnectionLimit> limits = new WeakHashMap<>();

	private final Pauses pauses;

	ConnectionLimits(Pauses pauses) {
		this.pauses = pauses;
	}

	ConnectionLimit of(ConnectionPool pool) {
		return this.limits.computeIfAbsent(pool, ConnectionLimit::new);
	}

	/** Gives the free connections to the tasks that are first in line. */
	void grant(boolean waysOut, long now) {
		for (ConnectionLimit limit : this.limits.values()) {
			for (MeteredTask task = limit.grant(waysOut, now); task != null; task = limit.grant(waysOut, now)) {
				this.pauses.resume(task, now);
			}
		}
	}

	/** Takes a task out of every line. */
	void withdraw(MeteredTask task) {
		this.limits.values().forEach((limit) -> limit.withdraw(task));
	}

	/** Stops counting the connections that outlive a task: they are the application's. */
	void releaseAll(MeteredTask task, long now) {
		while (task.connections > 0 && this.limits.values().stream().anyMatch((limit) -> limit.release(task, now))) {
			grant(false, now);
		}
	}

	/** Returns the part that tasks hold of the fullest pool, or NaN if none is known. */
	double load() {
		return this.limits.values()
			.stream()
			.mapToDouble(ConnectionLimit::load)
			.filter(Double::isFinite)
			.max()
			.orElse(Double.NaN);
	}

}
