package io.github.backpressure.bench.admission;

import java.util.List;
import java.util.Locale;

import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Row;

/** The admission workloads, and the ratio to the best peer that each should reach. */
enum Workload {

	SHIFT(2.5), SHIFT_COMPUTING(Row.NO_TARGET), SHIFT_WAITING(Row.NO_TARGET), SHIFT_HOLDING(Row.NO_TARGET), JUMP(2),
	JUMP_LONG(2), FOREGROUND(2), MIXED(0.8), GARBAGE(0.8), DOWNSTREAM(0.8), DOWNSTREAM_NOISY(0.8),
	OVERLOAD(Row.NO_TARGET), BLOCKING(0.7), BLOCKING_SOCKETS(0.7), BLOCKING_LONG(0.5), LATE(1),
	LATE_STALL(Row.NO_TARGET), LATE_HEAVY(1);

	static final List<Workload> PHASES_OF_SHIFT = List.of(SHIFT_COMPUTING, SHIFT_WAITING, SHIFT_HOLDING);

	final double target;

	Workload(double target) {
		this.target = target;
	}

	String label() {
		return name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

	Metric metric() {
		return switch (this) {
			case FOREGROUND -> Foreground.LATENCY;
			case OVERLOAD -> Overload.IN_TIME;
			default -> Batch.SECONDS;
		};
	}

	Scenario scenario(Scenarios scenarios) {
		return switch (this) {
			case SHIFT -> scenarios.shift();
			case SHIFT_COMPUTING -> scenarios.computing();
			case SHIFT_WAITING -> scenarios.waiting();
			case SHIFT_HOLDING -> scenarios.holding();
			case JUMP -> scenarios.jump();
			case JUMP_LONG -> scenarios.jumpWithLongHolds();
			case FOREGROUND -> scenarios.foreground();
			case MIXED -> scenarios.mixed();
			case GARBAGE -> scenarios.garbage();
			case DOWNSTREAM -> scenarios.downstream(0);
			case DOWNSTREAM_NOISY -> scenarios.downstream(0.5);
			case OVERLOAD -> scenarios.overload();
			case BLOCKING -> scenarios.heavyTailed();
			case BLOCKING_SOCKETS -> scenarios.sockets();
			case BLOCKING_LONG -> scenarios.longJobs();
			case LATE -> scenarios.late();
			case LATE_STALL -> scenarios.lateWithStall();
			case LATE_HEAVY -> scenarios.lateTurningHeavy();
		};
	}

	/** Returns the pool size at which a sweep begins. */
	int likelySize(Scenarios scenarios) {
		int cores = Runtime.getRuntime().availableProcessors();
		return switch (this) {
			case SHIFT, SHIFT_HOLDING, JUMP, JUMP_LONG, LATE, LATE_STALL, LATE_HEAVY -> scenarios.heavyJobsThatFit();
			case SHIFT_COMPUTING, FOREGROUND -> cores;
			case OVERLOAD -> 2 * cores;
			case MIXED, GARBAGE -> 64;
			case DOWNSTREAM, DOWNSTREAM_NOISY -> scenarios.knee();
			case SHIFT_WAITING, BLOCKING_LONG -> 256;
			case BLOCKING, BLOCKING_SOCKETS -> 768;
		};
	}

}
