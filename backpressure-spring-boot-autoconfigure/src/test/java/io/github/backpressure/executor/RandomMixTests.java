package io.github.backpressure.executor;

import java.util.stream.LongStream;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded {@link Storm storms}. {@code -Dstress.effort=N} multiplies the seeds, and
 * {@code -Dstress.seed=N} repeats one, since a seed fixes the steps but not their timing.
 */
class RandomMixTests {

	static LongStream seeds() {
		int effort = Integer.getInteger("stress.effort", 1);
		Long only = Long.getLong("stress.seed");
		return LongStream.range(0, (long) effort * Scenario.COMBINATIONS).map((seed) -> (only != null) ? only : seed);
	}

	@ParameterizedTest(name = "seed {0}")
	@MethodSource("seeds")
	void everyTaskEndsOnceWithinBothBounds(long seed) {
		storm(seed, 0);
	}

	@ParameterizedTest(name = "seed {0}")
	@MethodSource("seeds")
	void theSameHoldsWhenTheApplicationsCodeThrowsAndHangs(long seed) {
		storm(seed, 5);
	}

	private static void storm(long seed, int faultPercent) {
		Scenario scenario = Scenario.of(seed);
		try (Faults faults = new Faults(scenario, faultPercent)) {
			new Storm(scenario, faults).run();
		}
		catch (Exception | AssertionError ex) {
			throw new AssertionError("Repeat with -Dstress.seed=" + seed + ": " + scenario, ex);
		}
	}

}
