package io.github.backpressure.autoconfigure;

import io.github.backpressure.executor.BackpressureExecutor;

/** A bean that adjusts executors before they are built, as with a thread factory. */
@FunctionalInterface
public interface BackpressureExecutorCustomizer {

	/**
	 * Adjusts one executor.
	 * @param name the name of the executor
	 * @param builder its builder, with the configured settings applied
	 */
	void customize(String name, BackpressureExecutor.Builder builder);

}
