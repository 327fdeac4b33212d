package io.github.backpressure.bench.harness;

import java.util.List;

/** One entry of the suite. */
public interface Comparison {

	/** Returns the name by which {@code bench.workloads} selects it. */
	String name();

	/** Returns the name by which it is selected together with its like. */
	String group();

	/** Measures ours and its peers. */
	List<Row> run(Options options);

	/** Measures one subject, and prints each run. */
	void runAlone(String subject, Options options);

	/** True if it runs when {@code bench.workloads} is not set. */
	default boolean runsByDefault() {
		return true;
	}

	default boolean isCalled(String name) {
		return name().equals(name) || group().equals(name);
	}

}
