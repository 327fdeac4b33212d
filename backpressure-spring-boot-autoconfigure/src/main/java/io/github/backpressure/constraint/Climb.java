package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

/**
 * Multiplies a window for as long as latency stays flat.
 *
 * @param size the size to try
 * @param flat the latencies of the smaller sizes, but for the last of them
 * @param earliest those of the very first tasks, which no later ones can have slowed
 */
record Climb(double size, Latencies flat, Latencies earliest) implements Search {

	/** A steeper slope means that the best size is passed, or too near for a leap. */
	private static final double FLAT = 0.35;

	/** Standard errors. Heavy-tailed waits would end a climb by chance, were it fewer. */
	private static final double ERRORS_TO_STOP = 2.5;

	/** The longest round, in windows. */
	private static final double LONGEST = 4;

	/** Dependencies that thrash mostly do so under this size, so it is left with care. */
	private static final int WIDE = 64;

	/**
	 * Jobs of seconds cannot afford a round for each doubling, so they get one for this.
	 */
	static final long DOUBLING_TIME = TimeUnit.MILLISECONDS.toNanos(300);

	private static final double MAX_LEAP = 16;

	/** Returns the size that follows one at which tasks had the given log latency. */
	static double leap(double size, double latency) {
		double forLongJobs = Math.min(MAX_LEAP, Math.pow(2, Math.exp(latency) / DOUBLING_TIME));
		return size * Math.max((size >= WIDE) ? 4 : 2, forLongJobs);
	}

	@Override
	public @Nullable Search next(Evidence evidence) {
		Latencies flat = this.flat.plus(evidence.before());
		double rise = evidence.now().mean() - Math.min(flat.mean(), mostAtFirst(evidence.noise()));
		// At the largest size there is no step, and a rise means that the dependency
		// changed.
		double excess = rise - FLAT * Math.max(Math.log(2), evidence.step());
		double error = evidence.errorAgainst(flat);
		// Once most of the error is the smaller sizes', a longer round would not help.
		boolean longEnough = evidence.round().spans(evidence.now(), LONGEST)
				|| evidence.now().count() >= LONGEST * flat.count();
		if (excess > -error && excess < ERRORS_TO_STOP * error && !longEnough) {
			return null;
		}
		int size = evidence.round().size;
		if (excess >= error * Math.min(ERRORS_TO_STOP, Math.max(1, 2 * evidence.noise()))) {
			// Contention grows with the pairs of callers, so with the square of the size.
			// The step bounds the way back, as the jobs themselves may have grown.
			double step = Math.max(0, evidence.step());
			return Hover.around(size / Math.exp(Math.min(rise / 2, step + Math.min(step, Math.log(2)))), evidence);
		}
		return new Climb(leap(size, evidence.now().mean()), flat.faded(0.5),
				(size < WIDE) ? this.earliest : Latencies.NONE);
	}

	/** Those that had ended by then were the quick ones, the more so the more noise. */
	private double mostAtFirst(double noise) {
		return (this.earliest.count() > 0)
				? this.earliest.mean() + 2 * noise * (1 + noise) / Math.sqrt(this.earliest.count()) : Double.MAX_VALUE;
	}

}
