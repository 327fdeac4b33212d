package io.github.backpressure.bench.endurance;

import java.time.Duration;
import java.util.List;

import io.github.backpressure.bench.real.Soak;

/** Runs the named checks, or all three, and ends with status 1 at the first failure. */
public final class Endurance {

	private static final List<String> CHECKS = List.of("soak", "sigterm", "kill");

	private Endurance() {
	}

	public static void main(String[] args) throws Exception {
		List<String> checks = (args.length > 0) ? List.of(args) : CHECKS;
		if (!CHECKS.containsAll(checks)) {
			throw new IllegalArgumentException("The checks are " + CHECKS + ", not " + checks);
		}
		if (checks.contains("soak")) {
			Soak.run(Duration.ofSeconds(count("seconds", 600)));
		}
		if (checks.contains("sigterm")) {
			Terminations.run(count("terminations", 20));
		}
		if (checks.contains("kill")) {
			Kills.run(count("kills", 100));
		}
	}

	private static int count(String name, int fallback) {
		int count = Integer.parseInt(System.getProperty("bench." + name, Integer.toString(fallback)));
		if (count < 1) {
			throw new IllegalArgumentException("bench." + name + " must be positive");
		}
		return count;
	}

}
