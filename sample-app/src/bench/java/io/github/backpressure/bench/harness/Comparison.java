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

	/** Measures just these subjects, side by side. */
	List<Lineup> runOnly(List<String> subjects, Options options);

	/** True if it runs when {@code bench.workloads} is not set. */
	default boolean runsByDefault() {
		return true;
	}

	default boolean isCalled(String name) {
		return name().equals(name) || group().equals(name);
	}

}
