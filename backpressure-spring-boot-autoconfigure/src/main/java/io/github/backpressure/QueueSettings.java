package io.github.backpressure;

import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

/**
 * The transport settings of an executor or a channel. Always valid.
 *
 * @param type what limits the work that runs at once
 * @param capacity the bound on queued plus running work, which only
 * {@link Overflow#THROTTLE} stretches
 * @param maxConcurrency the most work that runs at once
 * @param minConcurrency the work that may always run, whatever the load
 * @param overflow what a full queue does with a submission
 * @param blockTimeout how long a producer waits for room under {@link Overflow#BLOCK}
 * @param order the order in which work starts
 * @param virtualThreads whether work runs on virtual threads
 * @param deadline the time from submission within which work must be able to end, or null
 * @param thresholds the highest load of each resource at which work still starts
 * @param observeOnly whether the gate only reports what it would hold
 * @param shutdownMode what becomes of accepted work at shutdown
 * @param shutdownTimeout the time after which a shutdown aborts
 * @param timeout the running time after which work is interrupted, or null
 * @param rate the most work that starts in a period, or null
 * @param baselineConcurrency the concurrency that a resource-constraining queue starts
 * from
 * @param perKeyMaxConcurrency the most tasks of one key that run at once, or null
 * @param perKeyRate the most tasks of one key that start in a period, or null
 */
public record QueueSettings(QueueType type, int capacity, int maxConcurrency, int minConcurrency, Overflow overflow,
		Duration blockTimeout, QueueOrder order, boolean virtualThreads, @Nullable Duration deadline,
		Map<String, Double> thresholds, boolean observeOnly, ShutdownMode shutdownMode, Duration shutdownTimeout,
		@Nullable Duration timeout, @Nullable Rate rate, int baselineConcurrency,
		@Nullable Integer perKeyMaxConcurrency, @Nullable Rate perKeyRate) {

	/** Keeps every duration far from overflow as nanoseconds. */
	private static final Duration LONGEST = Duration.ofDays(365);

	private static final int DEFAULT_CAPACITY = 10_000;

	/** The threads of Spring Boot's default executor. */
	private static final int DEFAULT_BASELINE = 8;

	public QueueSettings {
		require(capacity >= 1, "capacity", "must be 1 or more, but is " + capacity);
		require(maxConcurrency >= 1, "max-concurrency", "must be 1 or more, but is " + maxConcurrency);
		require(maxConcurrency <= capacity, "max-concurrency",
				"is %d, but 'capacity' counts running work too and is only %d; lower the one or raise the other"
					.formatted(maxConcurrency, capacity));
		require(minConcurrency >= 0 && minConcurrency <= maxConcurrency, "min-concurrency",
				"must be between 0 and 'max-concurrency' (%d), but is %d".formatted(maxConcurrency, minConcurrency));
		require(baselineConcurrency >= 1 && baselineConcurrency <= maxConcurrency, "baseline-concurrency",
				"must be between 1 and 'max-concurrency' (%d), but is %d".formatted(maxConcurrency,
						baselineConcurrency));
		require(perKeyMaxConcurrency == null || perKeyMaxConcurrency >= 1, "per-key.max-concurrency",
				"must be 1 or more, but is " + perKeyMaxConcurrency);
		require((perKeyMaxConcurrency == null && perKeyRate == null) || overflow != Overflow.CALLER_RUNS, "overflow",
				"cannot be caller-runs on a queue with 'per-key' limits, which it would bypass; use reject, block, drop-newest or drop-oldest");
		requireInRange(blockTimeout, "block-timeout", false);
		requireInRange(shutdownTimeout, "shutdown.timeout", true);
		if (deadline != null) {
			requireInRange(deadline, "deadline", false);
		}
		if (timeout != null) {
			requireInRange(timeout, "timeout", false);
		}
		require(rate == null || overflow != Overflow.CALLER_RUNS, "overflow", "cannot be caller-runs on a queue with "
				+ "a 'rate', which it would bypass; use reject, block, drop-newest or drop-oldest");
		require(!virtualThreads || Runtime.version().feature() >= 21, "virtual-threads",
				"needs Java 21 or later, but this is Java " + Runtime.version().feature());
		if (type == QueueType.ELASTIC) {
			String cure = "has no effect on an elastic queue; remove it, or set 'type' to resource-constraining";
			require(thresholds.isEmpty(), "thresholds", cure);
			require(!observeOnly, "observe-only", cure);
		}
		else {
			require(overflow != Overflow.CALLER_RUNS, "overflow", "cannot be caller-runs on a resource-constraining "
					+ "queue, where it would bypass the gate; use reject, block, drop-newest or drop-oldest");
		}
		Map<String, Double> checked = new TreeMap<>();
		thresholds.forEach((resource, load) -> {
			require(load > 0 && load <= 1, "thresholds." + resource,
					"must be above 0 and at most 1, as in 0.8 or 80%, but is " + load);
			checked.put(resource.toLowerCase(Locale.ROOT), load);
		});
		thresholds = Collections.unmodifiableMap(checked);
	}

	/** Creates settings with the default baseline concurrency, and no per-key limits. */
	public QueueSettings(QueueType type, int capacity, int maxConcurrency, int minConcurrency, Overflow overflow,
			Duration blockTimeout, QueueOrder order, boolean virtualThreads, @Nullable Duration deadline,
			Map<String, Double> thresholds, boolean observeOnly, ShutdownMode shutdownMode, Duration shutdownTimeout,
			@Nullable Duration timeout, @Nullable Rate rate) {
		this(type, capacity, maxConcurrency, minConcurrency, overflow, blockTimeout, order, virtualThreads, deadline,
				thresholds, observeOnly, shutdownMode, shutdownTimeout, timeout, rate, defaultBaseline(maxConcurrency),
				null, null);
	}

	/** Returns whether the queue, or each of its keys, has a rate. */
	public boolean hasRate() {
		return this.rate != null || this.perKeyRate != null;
	}

	/** Returns whether either per-key limit is set. */
	public boolean limitsKeys() {
		return this.perKeyMaxConcurrency != null || this.perKeyRate != null;
	}

	private static int defaultBaseline(int maxConcurrency) {
		return Math.min(DEFAULT_BASELINE, maxConcurrency);
	}

	/** Starts the settings of an elastic queue: 8 at once, 10,000 in all. */
	public static Builder elastic() {
		return new Builder(QueueType.ELASTIC);
	}

	/**
	 * Starts the settings of a resource-constraining queue: CPU to 0.9, heap and
	 * connections to 0.8.
	 */
	public static Builder resourceConstraining() {
		return new Builder(QueueType.RESOURCE_CONSTRAINING).threshold("cpu", 0.9)
			.threshold("heap", 0.8)
			.threshold("connections", 0.8);
	}

	/** Returns a builder that holds these settings. */
	public Builder toBuilder() {
		Builder builder = new Builder(this.type).capacity(this.capacity)
			.maxConcurrency(this.maxConcurrency)
			.minConcurrency(this.minConcurrency)
			.overflow(this.overflow)
			.blockTimeout(this.blockTimeout)
			.order(this.order)
			.virtualThreads(this.virtualThreads)
			.deadline(this.deadline)
			.timeout(this.timeout)
			.rate(this.rate)
			.perKeyMaxConcurrency(this.perKeyMaxConcurrency)
			.perKeyRate(this.perKeyRate)
			.observeOnly(this.observeOnly)
			.shutdownMode(this.shutdownMode)
			.shutdownTimeout(this.shutdownTimeout);
		this.thresholds.forEach(builder::threshold);
		if (this.overflow == Overflow.THROTTLE && this.capacity == DEFAULT_CAPACITY) {
			// Defaults stay defaults, so a capacity that is set later is a bound.
			builder.overflow = null;
			builder.defaultOverflow = Overflow.THROTTLE;
		}
		if (this.baselineConcurrency != defaultBaseline(this.maxConcurrency)) {
			builder.baselineConcurrency(this.baselineConcurrency);
		}
		return builder;
	}

	private static void requireInRange(Duration duration, String setting, boolean zeroAllowed) {
		require(!duration.isNegative() && (zeroAllowed || !duration.isZero()) && duration.compareTo(LONGEST) <= 0,
				setting, "must be %s and at most 365 days, as in 200ms or 2s, but is %s"
					.formatted(zeroAllowed ? "zero or more" : "above zero", duration));
	}

	private static void require(boolean condition, String setting, String problem) {
		if (!condition) {
			throw new InvalidSettingException(setting, problem);
		}
	}

	/** Builds {@link QueueSettings}, which describes each setting. */
	public static final class Builder {

		private final QueueType type;

		private final Map<String, Double> thresholds = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

		private int capacity = DEFAULT_CAPACITY;

		private @Nullable Integer maxConcurrency;

		private int minConcurrency = 1;

		private @Nullable Integer baselineConcurrency;

		private @Nullable Overflow overflow;

		private Overflow defaultOverflow = Overflow.THROTTLE;

		private Duration blockTimeout = Duration.ofSeconds(5);

		private QueueOrder order = QueueOrder.FIFO;

		private boolean virtualThreads;

		private @Nullable Duration deadline;

		private @Nullable Duration timeout;

		private @Nullable Rate rate;

		private @Nullable Integer perKeyMaxConcurrency;

		private @Nullable Rate perKeyRate;

		private boolean observeOnly;

		private ShutdownMode shutdownMode = ShutdownMode.DRAIN;

		private Duration shutdownTimeout = Duration.ofSeconds(20);

		private Builder(QueueType type) {
			this.type = type;
		}

		/** Also makes {@link Overflow#REJECT} the default, so that this is a bound. */
		public Builder capacity(int capacity) {
			this.defaultOverflow = Overflow.REJECT;
			this.capacity = capacity;
			return this;
		}

		/** Left unset, it is the type's default, shrunk to fit a smaller capacity. */
		public Builder maxConcurrency(int maxConcurrency) {
			this.maxConcurrency = maxConcurrency;
			return this;
		}

		public Builder minConcurrency(int minConcurrency) {
			this.minConcurrency = minConcurrency;
			return this;
		}

		/** Left unset, it is 8, or the maximum concurrency if that is smaller. */
		public Builder baselineConcurrency(int baselineConcurrency) {
			this.baselineConcurrency = baselineConcurrency;
			return this;
		}

		public Builder overflow(Overflow overflow) {
			this.overflow = Objects.requireNonNull(overflow, "overflow");
			return this;
		}

		public Builder blockTimeout(Duration blockTimeout) {
			this.blockTimeout = Objects.requireNonNull(blockTimeout, "blockTimeout");
			return this;
		}

		public Builder order(QueueOrder order) {
			this.order = Objects.requireNonNull(order, "order");
			return this;
		}

		public Builder virtualThreads(boolean virtualThreads) {
			this.virtualThreads = virtualThreads;
			return this;
		}

		public Builder deadline(@Nullable Duration deadline) {
			this.deadline = deadline;
			return this;
		}

		public Builder timeout(@Nullable Duration timeout) {
			this.timeout = timeout;
			return this;
		}

		public Builder rate(@Nullable Rate rate) {
			this.rate = rate;
			return this;
		}

		public Builder perKeyMaxConcurrency(@Nullable Integer perKeyMaxConcurrency) {
			this.perKeyMaxConcurrency = perKeyMaxConcurrency;
			return this;
		}

		public Builder perKeyRate(@Nullable Rate perKeyRate) {
			this.perKeyRate = perKeyRate;
			return this;
		}

		/** Sets the threshold of a resource, whose name matches in any letter case. */
		public Builder threshold(String resource, double load) {
			this.thresholds.put(resource, load);
			return this;
		}

		/** Removes the threshold of a resource, a default one too. */
		public Builder noThreshold(String resource) {
			this.thresholds.remove(resource);
			return this;
		}

		public Builder observeOnly(boolean observeOnly) {
			this.observeOnly = observeOnly;
			return this;
		}

		public Builder shutdownMode(ShutdownMode shutdownMode) {
			this.shutdownMode = Objects.requireNonNull(shutdownMode, "shutdownMode");
			return this;
		}

		public Builder shutdownTimeout(Duration shutdownTimeout) {
			this.shutdownTimeout = Objects.requireNonNull(shutdownTimeout, "shutdownTimeout");
			return this;
		}

		/**
		 * Returns the settings.
		 * @throws InvalidSettingException if one of them cannot work
		 */
		public QueueSettings build() {
			int defaultConcurrency = Math.min(this.capacity,
					Math.max(this.minConcurrency, (this.type == QueueType.ELASTIC) ? 8 : 1024));
			int most = Objects.requireNonNullElse(this.maxConcurrency, defaultConcurrency);
			return new QueueSettings(this.type, this.capacity, most, this.minConcurrency,
					Objects.requireNonNullElse(this.overflow, this.defaultOverflow), this.blockTimeout, this.order,
					this.virtualThreads, this.deadline, this.thresholds, this.observeOnly, this.shutdownMode,
					this.shutdownTimeout, this.timeout, this.rate,
					Objects.requireNonNullElse(this.baselineConcurrency, defaultBaseline(most)),
					this.perKeyMaxConcurrency, this.perKeyRate);
		}

	}

}
