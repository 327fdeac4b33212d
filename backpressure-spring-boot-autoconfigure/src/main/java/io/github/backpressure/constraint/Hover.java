package io.github.backpressure.constraint;

import org.jspecify.annotations.Nullable;

/**
 * Follows the best size of a window by trying a little over and a little under a centre
 * by turns, and moving the centre toward the better one.
 *
 * @param centre the best size as far as is known
 * @param offset the logarithm of the ratio of the size to try to the centre
 * @param run how many rounds in a row have pulled up, or if negative, down
 * @param stop the round that ended the climb
 */
record Hover(double centre, double offset, int run, Stop stop) implements Search {

	/** The slope at which more tasks gain as much throughput as they cost latency. */
	private static final double BALANCE = 0.5;

	/** The centre moves by this many widths for each unit of slope off the balance. */
	private static final double GAIN = 0.35;

	/** An offset costs throughput, so it is only as wide as the noise requires. */
	private static final double MIN_OFFSET = 0.05;

	private static final double OFFSET_PER_VARIANCE = 0.25;

	private static final double MAX_OFFSET = 0.35;

	/** A round ends at this standard error of the slope, or after so many windows. */
	private static final double SLOPE_ERROR = 0.3;

	private static final double LONGEST = 1.5;

	/** So many rounds that pull one way mean that the best size is far off. */
	private static final int LONG_RUN = 5;

	/** Past this noise the sizes lie so far apart that two flat rounds say as much. */
	private static final double HEAVY_TAILS = 0.8;

	/** A dependency that has degraded is left in such strides, with no step back. */
	private static final double STRIDE = 0.2;

	static Hover around(double centre, Evidence evidence) {
		return new Hover(centre, -reach(centre, evidence), 0,
				new Stop(evidence.round().size, evidence.now(), Latencies.NONE, 0));
	}

	private static double reach(double centre, Evidence evidence) {
		double forNoise = MIN_OFFSET + OFFSET_PER_VARIANCE * evidence.noise() * evidence.noise();
		// Half a task each way, or a small window would try the same size twice.
		return Math.min(MAX_OFFSET, Math.max(forNoise, 0.5 / centre));
	}

	@Override
	public double size() {
		return this.centre * Math.exp(this.offset);
	}

	@Override
	public @Nullable Search next(Evidence evidence) {
		double width = 2 * Math.abs(this.offset);
		double error = evidence.errorAgainst(evidence.now()) / width;
		if (error > SLOPE_ERROR && !evidence.round().spans(evidence.now(), LONGEST)) {
			return null;
		}
		Stop stop = this.stop.followedBy(evidence.now());
		if (stop.wasChance(this.centre, evidence.noise())) {
			return new Climb(2 * stop.size(), stop.since(), Latencies.NONE);
		}
		// The climb's last round is too far off to compare with.
		double pull = (this.stop.rounds() == 0) ? 0 : pull(evidence, width);
		int run = runAfter(pull);
		if (run >= ((evidence.noise() > HEAVY_TAILS) ? 2 : LONG_RUN)) {
			return new Climb(2 * size(), Latencies.NONE, Latencies.NONE);
		}
		boolean retreat = run <= -LONG_RUN;
		// More than half the width could cancel the next step, which then tells nothing.
		double move = retreat ? -STRIDE : width * Math.max(-0.5, Math.min(0.5, GAIN * pull / (1 + error * error)));
		double centre = Math.max(Window.MIN_SIZE, Math.min(evidence.max(), this.centre * Math.exp(move)));
		double side = (retreat || this.offset > 0) ? -1 : 1;
		return new Hover(centre, side * reach(centre, evidence), run, stop);
	}

	private int runAfter(double pull) {
		if (pull > BALANCE / 2) {
			return Math.max(0, this.run) + 1;
		}
		return (pull < -BALANCE / 2) ? Math.min(0, this.run) - 1 : 0;
	}

	/** Returns how far the slope is under the balance; less if the sizes were close. */
	private static double pull(Evidence evidence, double width) {
		double step = evidence.step();
		double rise = evidence.now().mean() - evidence.before().mean();
		return (BALANCE * step - rise) * step / Math.max(width * width, step * step);
	}

	/**
	 * A climb may end because its few first tasks happened to be quick. The rounds that
	 * follow are a second opinion.
	 *
	 * @param size the size at which the climb ended
	 * @param latencies those at that size
	 * @param since those of the rounds since
	 * @param rounds how many these are, up to one more than are heard
	 */
	record Stop(int size, Latencies latencies, Latencies since, int rounds) {

		private static final int ROUNDS_HEARD = 8;

		/** A smaller ratio of sizes shows nothing. */
		private static final double APART = 1.2;

		/** Steadier latencies cannot end a climb by chance. */
		private static final double NOISY = 0.25;

		Stop followedBy(Latencies round) {
			return (this.rounds > ROUNDS_HEARD) ? this
					: new Stop(this.size, this.latencies, this.since.plus(round), this.rounds + 1);
		}

		boolean wasChance(double centre, double noise) {
			double flat = BALANCE * Math.min(1, noise) * Math.log(this.size / centre);
			return this.rounds <= ROUNDS_HEARD && this.size > APART * centre && this.since.deviation() > NOISY
					&& this.latencies.mean() - this.since.mean() < flat;
		}

	}

}
