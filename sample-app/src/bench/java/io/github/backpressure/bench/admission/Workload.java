package io.github.backpressure.bench.admission;

import java.util.Locale;

import io.github.backpressure.bench.harness.Metric;

/** The workloads of fixed sizes. Those without a target serve to tune the gate. */
enum Workload {

	FOREGROUND, OVERLOAD, SHIFT, JUMP, GARBAGE, DOWNSTREAM, BLOCKING;

	boolean hasTarget() {
		return this == FOREGROUND || this == OVERLOAD;
	}

	String label() {
		return name().toLowerCase(Locale.ROOT);
	}

	Metric metric() {
		return switch (this) {
			case FOREGROUND -> Foreground.LATENCY;
			case OVERLOAD -> Overload.IN_TIME;
			default -> Metric.SECONDS;
		};
	}

	Scenario scenario(Scenarios scenarios) {
		return switch (this) {
			case FOREGROUND -> scenarios.foreground();
			case OVERLOAD -> scenarios.overload();
			case SHIFT -> scenarios.shift();
			case JUMP -> scenarios.jump();
			case GARBAGE -> scenarios.garbage();
			case DOWNSTREAM -> scenarios.downstream();
			case BLOCKING -> scenarios.heavyTailed();
		};
	}

	/** Returns the pool size at which a sweep begins. */
	int likelySize(Scenarios scenarios) {
		int cores = Runtime.getRuntime().availableProcessors();
		return switch (this) {
			case FOREGROUND -> cores;
			case OVERLOAD -> 2 * cores;
			case SHIFT, JUMP -> scenarios.heavyJobsThatFit();
			case GARBAGE -> 64;
			case DOWNSTREAM -> scenarios.knee();
			case BLOCKING -> 768;
		};
	}

}
