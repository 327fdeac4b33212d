package io.github.backpressure.resource;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.internal.support.Daemons;
import io.github.backpressure.internal.support.PeriodicTask;
import org.jspecify.annotations.Nullable;

/**
 * Reads the built-in and the application's monitors four times a second, and publishes
 * the result as {@link Readings}. While it is not running, every resource is unavailable.
 * <p>
 * The built-in monitors run on the sampler's one daemon thread. The application's run on
 * other threads, one call at a time each, and a sample takes their last answer.
 */
public final class ResourceSampler implements AutoCloseable {

	/*
	 * The lock orders samples, start and stop. Readers see only the volatile readings,
	 * and listeners run outside the lock. A thread samples only while it is the current
	 * one, so none publishes after stop.
	 */

	/** The time between samples. */
	public static final Duration PERIOD = Duration.ofMillis(250);

	/** The time constant of the average, which shows 95% of a lasting change in 3 s. */
	private static final Duration SMOOTHING = Duration.ofSeconds(1);

	private static final Duration FIRST_READING_WAIT = Duration.ofSeconds(1);

	private static final Logger logger = System.getLogger(ResourceSampler.class.getName());

	private final Object lock = new Object();

	private final Machine machine;

	@GuardedBy("this.lock")
	private final BuiltInMonitors builtIn;

	private final List<MonitorGuard> custom = new ArrayList<>();

	private final @Nullable Executor monitorExecutor;

	@GuardedBy("this.lock")
	private final Ewma average = new Ewma(SMOOTHING);

	private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

	@GuardedBy("this.lock")
	private @Nullable ExecutorService monitorThreads;

	private final PeriodicTask timer = new PeriodicTask("backpressure-sampler", PERIOD, this::sampleUnlessStopped);

	private volatile Readings readings;

	private ResourceSampler(Builder builder) {
		this.machine = (builder.machine != null) ? builder.machine : Machine.system();
		this.monitorExecutor = builder.monitorExecutor;
		this.builtIn = new BuiltInMonitors(this.machine, SystemMachine.ROOT);
		builder.monitors
			.forEach((named) -> this.custom.add(new MonitorGuard(named.getKey(), named.getValue(), this.machine)));
		this.readings = collect(this.builtIn.unavailable());
	}

	/** Returns a builder of a sampler with the built-in monitors. */
	public static Builder builder() {
		return new Builder();
	}

	/**
	 * Starts sampling, unless it has started. Waits up to a second for each monitor's
	 * first answer, and as long for a call from before a stop.
	 */
	public void start() {
		synchronized (this.lock) {
			if (this.timer.isStarted()) {
				return;
			}
			// A monitor cannot be asked until the call that a stop abandoned has ended.
			awaitCustom();
			pollCustom();
			awaitCustom();
			this.readings = collect(this.builtIn.read());
			this.timer.start();
		}
		notifyListeners();
	}

	/** Stops sampling and interrupts monitors that are running. It can start again. */
	public void stop() {
		synchronized (this.lock) {
			this.timer.stop();
			if (this.monitorThreads != null) {
				this.monitorThreads.shutdownNow();
				this.monitorThreads = null;
			}
			// A reading that nothing refreshes would hold work back for ever.
			this.custom.forEach(MonitorGuard::forget);
			this.readings = collect(this.builtIn.unavailable());
		}
		notifyListeners();
	}

	/** Does what {@link #stop()} does. */
	@Override
	public void close() {
		stop();
	}

	/**
	 * Takes one sample on the calling thread. A simulation calls this every
	 * {@link #PERIOD} of its own clock, in place of {@link #start()}.
	 */
	public void sample() {
		synchronized (this.lock) {
			pollCustom();
			this.readings = collect(this.builtIn.read());
		}
		notifyListeners();
	}

	/** Returns the last sample, without waiting. */
	public Readings readings() {
		return this.readings;
	}

	/** Returns the machine that is sampled. */
	public Machine machine() {
		return this.machine;
	}

	/**
	 * Returns every name that a monitor has reported or declared, available or not. The
	 * built-in names that this system lacks are among them, though not in the readings,
	 * so that one configuration is valid everywhere.
	 */
	public Set<String> resources() {
		Set<String> names = new TreeSet<>(BuiltInMonitors.OPTIONAL);
		names.add(Readings.CONNECTIONS);
		names.addAll(this.readings.latest().keySet());
		return Collections.unmodifiableSet(names);
	}

	/**
	 * Returns whether a monitor has named no resource yet, as when its file is missing,
	 * so that {@link #resources()} may be incomplete.
	 */
	public boolean hasSilentMonitors() {
		return this.custom.stream().anyMatch((guard) -> guard.loads().isEmpty());
	}

	/**
	 * Adds a listener to call after each sample. This is for the library's own use: it
	 * runs on the sampler's thread, and must not block.
	 */
	public void addListener(Runnable listener) {
		this.listeners.add(listener);
	}

	/** Removes a listener. */
	public void removeListener(Runnable listener) {
		this.listeners.remove(listener);
	}

	private void sampleUnlessStopped() {
		synchronized (this.lock) {
			if (!this.timer.isCurrentThread()) {
				return;
			}
			pollCustom();
			this.readings = collect(this.builtIn.read());
		}
		notifyListeners();
	}

	@GuardedBy("this.lock")
	private void pollCustom() {
		for (MonitorGuard guard : this.custom) {
			guard.poll((this.monitorExecutor != null) ? this.monitorExecutor : monitorThreads());
		}
	}

	@GuardedBy("this.lock")
	private Executor monitorThreads() {
		if (this.monitorThreads == null) {
			// One call in flight for each monitor bounds the pool.
			this.monitorThreads = Executors.newCachedThreadPool(Daemons.named("backpressure-monitor"));
		}
		return this.monitorThreads;
	}

	private void awaitCustom() {
		long deadline = System.nanoTime() + FIRST_READING_WAIT.toNanos();
		try {
			for (MonitorGuard guard : this.custom) {
				guard.await(deadline);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	/** Adds the application's loads to a map of the built-in ones. */
	@GuardedBy("this.lock")
	private Readings collect(Map<String, Double> latest) {
		Map<String, Double> reported = new LinkedHashMap<>();
		for (MonitorGuard guard : this.custom) {
			reported.putAll(guard.loads());
		}
		Set<String> overridden = new HashSet<>();
		reported.forEach((resource, load) -> {
			if (latest.put(resource, load) != null || resource.equals(Readings.CONNECTIONS)) {
				overridden.add(resource);
			}
		});
		long now = this.machine.nanoTime();
		return new Readings(now, Collections.unmodifiableMap(latest), this.average.update(latest, now),
				Collections.unmodifiableSet(overridden));
	}

	private void notifyListeners() {
		for (Runnable listener : this.listeners) {
			try {
				listener.run();
			}
			catch (Throwable ex) {
				logger.log(Level.ERROR, "A listener of the resource sampler failed", ex);
			}
		}
	}

	/** Builds a {@link ResourceSampler}. */
	public static final class Builder {

		private final List<Map.Entry<String, ResourceMonitor>> monitors = new ArrayList<>();

		private @Nullable Machine machine;

		private @Nullable Executor monitorExecutor;

		private Builder() {
		}

		/** Sets the machine to sample, by default {@link Machine#system()}. */
		public Builder machine(Machine machine) {
			this.machine = machine;
			return this;
		}

		/**
		 * Adds a monitor, under a name for the log. For a resource that several report,
		 * it wins over built-in and earlier monitors.
		 */
		public Builder monitor(String name, ResourceMonitor monitor) {
			this.monitors.add(Map.entry(name, monitor));
			return this;
		}

		/**
		 * Sets where the added monitors run, by default on daemon threads of the
		 * sampler's own. With {@code Runnable::run}, a simulation is deterministic.
		 */
		public Builder monitorExecutor(Executor executor) {
			this.monitorExecutor = executor;
			return this;
		}

		/** Returns a sampler that has not started. */
		public ResourceSampler build() {
			return new ResourceSampler(this);
		}

	}

}
