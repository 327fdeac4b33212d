package io.github.backpressure.bench.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Repeats a run during which the host of a virtual machine took its cores away, which can
 * halve a figure. Whose run it is, and what it measured, play no part.
 */
public final class Steal {

	private static final Path STAT = Path.of("/proc/stat");

	/**
	 * The columns of that file: user, nice, system, idle, iowait, irq, softirq, steal.
	 */
	private static final int COLUMNS = 8;

	private static final double TOLERATED = 0.06;

	private static final int ATTEMPTS = Math.max(1, Integer.getInteger("bench.attempts", 4));

	private static final int MAX_WAIT_SECONDS = 20;

	private Steal() {
	}

	/** Returns the first undisturbed run, or else the least disturbed. Prints each. */
	public static Result undisturbed(String label, Supplier<Result> run) {
		Attempt best = null;
		for (int i = 0; i < ATTEMPTS; i++) {
			if (i > 0) {
				awaitCalm();
			}
			long[] before = ticks();
			Attempt attempt = new Attempt(run.get(), stolenSince(before));
			boolean disturbed = attempt.stolen() > TOLERATED;
			System.out.printf("  %-26s %s%s%n", label, attempt.result(),
					disturbed ? " (%.0f%% stolen)".formatted(100 * attempt.stolen()) : "");
			// A lost task counts, whatever the host did.
			if (!disturbed || attempt.result().lostWork()) {
				return attempt.result();
			}
			best = (best == null || attempt.stolen() < best.stolen()) ? attempt : best;
		}
		return best.result();
	}

	/** Only a busy core can be stolen from, so this spins. */
	private static void awaitCalm() {
		for (int i = 0; i < MAX_WAIT_SECONDS; i++) {
			long[] before = ticks();
			long start = System.nanoTime();
			while (System.nanoTime() - start < 1e9) {
				Thread.onSpinWait();
			}
			if (stolenSince(before) <= TOLERATED / 3) {
				return;
			}
		}
	}

	private static double stolenSince(long[] before) {
		long[] after = ticks();
		long all = 0;
		for (int i = 0; i < COLUMNS; i++) {
			all += after[i] - before[i];
		}
		return (double) (after[COLUMNS - 1] - before[COLUMNS - 1]) / Math.max(1, all);
	}

	private static long[] ticks() {
		if (!Files.exists(STAT)) {
			return new long[COLUMNS];
		}
		try {
			return Stream.of(Files.readAllLines(STAT).get(0).split(" +", -1))
				.skip(1)
				.mapToLong(Long::parseLong)
				.toArray();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private record Attempt(Result result, double stolen) {
	}

}
