package io.github.backpressure.internal.engine;

import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;

/** What the model checks share. */
public final class ModelChecker {

	private ModelChecker() {
	}

	/**
	 * Returns options for random scenarios on two threads.
	 * @param scenarios how many to try in the quick set
	 * @param interleavings the most to explore of each
	 */
	public static ModelCheckingOptions exploring(int scenarios, int interleavings) {
		return new ModelCheckingOptions().iterations(scenarios * Integer.getInteger("stress.effort", 1))
			.invocationsPerIteration(interleavings)
			.threads(2)
			.actorsPerThread(3)
			.actorsBefore(2)
			.actorsAfter(2);
	}

	/**
	 * For a validation: Lincheck calls equals on what it traces, which AssertJ forbids.
	 */
	public static void require(boolean condition, String otherwise) {
		if (!condition) {
			throw new IllegalStateException(otherwise);
		}
	}

}
