package io.github.backpressure.resource;

import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;

import io.github.backpressure.internal.support.Loads;

/**
 * Makes and combines {@link ResourceMonitor}s. The results are thread-safe, start no
 * thread, and report names in lower case.
 */
public final class ResourceMonitors {

	/** The age past which {@link #file(Path)} takes a file's writer for dead. */
	public static final Duration DEFAULT_MAX_AGE = Duration.ofMinutes(10);

	/** How long {@link #file(Path)} keeps a load that it can no longer read. */
	public static final Duration DEFAULT_GRACE_PERIOD = Duration.ofSeconds(10);

	private static final Duration FILE_PERIOD = Duration.ofSeconds(2);

	private ResourceMonitors() {
	}

	/** Joins monitors; of those that name a resource, the last one counts. */
	public static ResourceMonitor laterWins(ResourceMonitor... monitors) {
		return new AggregateMonitor(List.of(monitors), (earlier, later) -> later);
	}

	/** Joins monitors; the highest available load of a resource counts. */
	public static ResourceMonitor highestWins(ResourceMonitor... monitors) {
		return new AggregateMonitor(List.of(monitors), Loads::higher);
	}

	/** Asks a monitor at most once in each period, even while it throws. */
	public static ResourceMonitor cached(ResourceMonitor monitor, Duration period) {
		return new CachingMonitor(Objects.requireNonNull(monitor, "monitor"), positive(period, "period"),
				System::nanoTime);
	}

	/**
	 * Averages a monitor's loads over time, however often it is asked. The average covers
	 * 63% of a step in one time constant, and 95% in three.
	 */
	public static ResourceMonitor smoothed(ResourceMonitor monitor, Duration timeConstant) {
		return new SmoothingMonitor(Objects.requireNonNull(monitor, "monitor"),
				new Ewma(positive(timeConstant, "timeConstant")), System::nanoTime);
	}

	/**
	 * Reads loads from a file, with the {@link #DEFAULT_MAX_AGE} and the
	 * {@link #DEFAULT_GRACE_PERIOD}.
	 * @see #file(Path, Duration, Duration)
	 */
	public static ResourceMonitor file(Path file) {
		return file(file, DEFAULT_MAX_AGE, DEFAULT_GRACE_PERIOD);
	}

	/**
	 * Reads loads from a file every two seconds. A fault in it is logged once and never
	 * thrown.
	 * @param file a {@code .json}, {@code .csv} or {@code .tsv} file, or else properties,
	 * of up to 64 KB; it need not exist yet
	 * @param maxAge the time since its last write after which the file is outdated, or
	 * zero for never
	 * @param gracePeriod how long a load that can no longer be read keeps its last value,
	 * before it is unavailable
	 */
	public static ResourceMonitor file(Path file, Duration maxAge, Duration gracePeriod) {
		return cached(new FileMonitor(file, notNegative(maxAge, "maxAge"), notNegative(gracePeriod, "gracePeriod"),
				InstantSource.system()), FILE_PERIOD);
	}

	private static Duration positive(Duration duration, String name) {
		if (duration.isZero() || duration.isNegative()) {
			throw new IllegalArgumentException(name + " must be positive, but is " + duration);
		}
		return duration;
	}

	private static Duration notNegative(Duration duration, String name) {
		if (duration.isNegative()) {
			throw new IllegalArgumentException(name + " must not be negative, but is " + duration);
		}
		return duration;
	}

}
