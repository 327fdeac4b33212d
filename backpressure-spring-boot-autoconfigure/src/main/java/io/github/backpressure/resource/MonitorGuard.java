package io.github.backpressure.resource;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.internal.support.Loads;
import org.jspecify.annotations.Nullable;

/**
 * The sampler's guard around one monitor: it keeps at most one call in flight, turns
 * every failure into unavailable resources, and logs each episode once.
 * <p>
 * The lock is never held while the monitor runs.
 */
final class MonitorGuard {

	/** How long a monitor may take, and so how long its last reading can outlive it. */
	static final Duration TIMEOUT = Duration.ofSeconds(3);

	private static final Logger logger = System.getLogger(MonitorGuard.class.getName());

	private final String name;

	private final ResourceMonitor monitor;

	private final Machine machine;

	/** Every resource that the monitor has ever named. */
	@GuardedBy("this")
	private final Map<String, Double> loads = new LinkedHashMap<>();

	@GuardedBy("this")
	private final Set<String> loggedUnavailable = new HashSet<>();

	@GuardedBy("this")
	private boolean loggedFailure;

	@GuardedBy("this")
	private boolean loggedExcess;

	private volatile boolean declared;

	/** A call has been handed to the executor, and has not ended. */
	@GuardedBy("this")
	private boolean calling;

	/** A thread is in that call. On a full heap, an executor can lose it before then. */
	@GuardedBy("this")
	private boolean entered;

	@GuardedBy("this")
	private boolean abandoned;

	@GuardedBy("this")
	private long calledAt;

	MonitorGuard(String name, ResourceMonitor monitor, Machine machine) {
		this.name = Loads.quote(name);
		this.monitor = monitor;
		this.machine = machine;
	}

	/** Calls the monitor on the executor, unless it is still in the last call. */
	void poll(Executor executor) {
		if (begin()) {
			try {
				executor.execute(this::call);
			}
			catch (RuntimeException | OutOfMemoryError ex) {
				leave();
				report(Map.of(), ex);
			}
		}
	}

	/** Waits for the call in flight, until a deadline on {@link System#nanoTime()}. */
	synchronized void await(long deadline) throws InterruptedException {
		while (this.calling && deadline - System.nanoTime() > 0) {
			TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
		}
	}

	/** Returns the last load of each resource. */
	synchronized Map<String, Double> loads() {
		return new LinkedHashMap<>(this.loads);
	}

	/** Drops the last loads, and the answer of a call in flight. The names stay. */
	synchronized void forget() {
		this.abandoned = true;
		this.loads.replaceAll((resource, load) -> Double.NaN);
	}

	/** Learns names that the monitor has declared or reported. */
	private synchronized void declare(Set<String> resources) {
		if (this.loads.keySet().containsAll(resources)) {
			return;
		}
		for (String resource : resources) {
			if (this.loads.size() < Loads.MAX_RESOURCES) {
				this.loads.putIfAbsent(Loads.name(resource), Double.NaN);
			}
			else if (!this.loggedExcess && !this.loads.containsKey(Loads.name(resource))) {
				this.loggedExcess = true;
				logger.log(Level.WARNING, "Monitor " + this.name + " has named more than " + Loads.MAX_RESOURCES
						+ " resources: " + Loads.quote(resource) + " and any further ones are ignored");
			}
		}
	}

	private synchronized boolean begin() {
		if (this.calling && (!failIfLate() || this.entered)) {
			return false;
		}
		this.calling = true;
		this.abandoned = false;
		this.calledAt = this.machine.nanoTime();
		return true;
	}

	private void call() {
		if (!enter()) {
			return;
		}
		try {
			if (!this.declared) {
				declare(Set.copyOf(this.monitor.resources()));
				this.declared = true;
			}
			report(Loads.normalize(this.monitor.loads()), null);
		}
		catch (Throwable ex) {
			report(Map.of(), ex);
		}
		finally {
			leave();
		}
	}

	/** Returns false for a call that was taken for lost, and has been replaced. */
	private synchronized boolean enter() {
		if (!this.calling || this.entered) {
			return false;
		}
		this.entered = true;
		return true;
	}

	private synchronized void leave() {
		this.calling = false;
		this.entered = false;
		notifyAll();
	}

	private synchronized void report(Map<String, Double> reported, @Nullable Throwable failure) {
		declare(reported.keySet());
		if (this.abandoned) {
			return;
		}
		if (failure != null) {
			fail("failed", failure);
		}
		else if (!failIfLate()) {
			accept(reported);
		}
	}

	@GuardedBy("this")
	private void accept(Map<String, Double> reported) {
		if (this.loggedFailure) {
			this.loggedFailure = false;
			logger.log(Level.INFO, "Monitor " + this.name + " answers again");
		}
		for (Map.Entry<String, Double> entry : this.loads.entrySet()) {
			String resource = entry.getKey();
			entry.setValue(reported.getOrDefault(resource, Double.NaN));
			if (entry.getValue().isNaN() && this.loggedUnavailable.add(resource)) {
				logger.log(Level.WARNING,
						"Resource " + Loads.quote(resource) + " is unavailable and holds no work back: monitor "
								+ this.name + " reports no valid load for it");
			}
			else if (!entry.getValue().isNaN() && this.loggedUnavailable.remove(resource)) {
				logger.log(Level.INFO, "Resource " + Loads.quote(resource) + " is available again");
			}
		}
	}

	@GuardedBy("this")
	private boolean failIfLate() {
		boolean late = this.machine.nanoTime() - this.calledAt > TIMEOUT.toNanos();
		if (late) {
			fail("did not answer within " + TIMEOUT.toSeconds() + " s", null);
		}
		return late;
	}

	@GuardedBy("this")
	private void fail(String what, @Nullable Throwable cause) {
		forget();
		if (!this.loggedFailure) {
			this.loggedFailure = true;
			logger.log(Level.WARNING,
					"Monitor " + this.name + " " + what + ": its resources are unavailable and hold no work back",
					cause);
		}
	}

}
