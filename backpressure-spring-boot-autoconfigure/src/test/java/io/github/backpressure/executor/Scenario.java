package io.github.backpressure.executor;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Rate;
import io.github.backpressure.ShutdownMode;

/**
 * What a seed decides about a {@link Storm}. Any {@link #COMBINATIONS} seeds in a row
 * cover every combination of type, overflow policy, order and shutdown mode.
 *
 * @param seed what the rest, and each producer's steps, follow from
 * @param settings the executor's settings, whose sizes a resize never exceeds
 * @param stop how the executor is stopped, in the midst of the traffic
 * @param steps how many steps each producer takes
 */
record Scenario(long seed, QueueSettings settings, Stop stop, int steps) {

	/** Caller-runs is for the elastic type only. */
	private static final int POLICIES = 2 * Overflow.values().length - 1;

	static final int COMBINATIONS = POLICIES * QueueOrder.values().length * ShutdownMode.values().length;

	static Scenario of(long seed) {
		Random random = random(seed, 0);
		List<QueueSettings.Builder> combinations = combinations();
		int capacity = random.nextBoolean() ? 1 + random.nextInt(12) : 1 + random.nextInt(1500);
		int concurrency = 1 + random.nextInt(Math.min(capacity, 4));
		QueueSettings.Builder settings = combinations.get((int) (seed % combinations.size()))
			.capacity(capacity)
			.maxConcurrency(concurrency)
			.blockTimeout(Duration.ofNanos(1 + random.nextInt(300_000)))
			.deadline((random.nextInt(3) == 0) ? Duration.ofNanos(1 + random.nextInt(5_000_000)) : null)
			.shutdownTimeout(Duration.ofSeconds(30));
		if (random.nextInt(3) == 0) {
			settings.timeout(Duration.ofNanos(1 + random.nextInt(500_000)));
		}
		if (random.nextInt(3) == 0 && settings.build().overflow() != Overflow.CALLER_RUNS) {
			settings.rate(new Rate(20_000 + random.nextInt(100_000), ChronoUnit.SECONDS));
		}
		Stop stop = random.nextBoolean() ? Stop.CLOSE : random.nextBoolean() ? Stop.SHUTDOWN : Stop.SHUTDOWN_NOW;
		return new Scenario(seed, settings.build(), stop, 20 + random.nextInt(150));
	}

	/** Returns the most slots that may be held. Throttling stretches the capacity. */
	int mostSlots() {
		return (this.settings.overflow() == Overflow.THROTTLE) ? Integer.MAX_VALUE : this.settings.capacity();
	}

	private static List<QueueSettings.Builder> combinations() {
		List<QueueSettings.Builder> all = new ArrayList<>();
		for (Overflow overflow : Overflow.values()) {
			for (QueueOrder order : QueueOrder.values()) {
				for (ShutdownMode mode : ShutdownMode.values()) {
					all.add(QueueSettings.elastic().overflow(overflow).order(order).shutdownMode(mode));
					if (overflow != Overflow.CALLER_RUNS) {
						all.add(QueueSettings.resourceConstraining()
							.overflow(overflow)
							.order(order)
							.shutdownMode(mode));
					}
				}
			}
		}
		return all;
	}

	/** Returns one of the seed's independent streams of numbers. */
	Random random(int stream) {
		return random(this.seed, stream);
	}

	private static Random random(long seed, int stream) {
		// Neighbouring seeds would otherwise begin with nearly the same numbers.
		return new Random(new SplittableRandom(seed * 16 + stream).nextLong());
	}

	boolean aborts() {
		return this.stop == Stop.SHUTDOWN_NOW || closesBy(ShutdownMode.ABORT);
	}

	boolean closesBy(ShutdownMode mode) {
		return this.stop == Stop.CLOSE && this.settings.shutdownMode() == mode;
	}

	enum Stop {

		CLOSE, SHUTDOWN, SHUTDOWN_NOW

	}

}
