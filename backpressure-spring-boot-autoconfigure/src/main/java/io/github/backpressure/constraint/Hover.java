package io.github.backpressure.constraint;

import org.jspecify.annotations.Nullable;

/**
 * Follows the best size of a window by trying a little over and a little under a centre
 * by turns, and moving the centre toward the better one.
 *
 * @param centre the best size as far as is known
 * @param offset the logarithm of the ratio of the size to try to the centre
 * @param arriving whether the round before was a climb's, and so is too far to compare
 * @param run how many rounds in a row have pulled up, or if negative, down
 */
record Hover(double centre, double offset, boolean arriving, int run) implements Search {

	/** The slope at which more tasks gain as much throughput as they cost latency. */
	private static final double BALANCE = 0.5;

	/** The centre moves by this times the distance of the slope from the balance. */
	private static final double GAIN = 0.06;

	private static final double MAX_PULL = 2;

	/** An offset costs throughput, so it is only as wide as the noise requires. */
	private static final double MIN_OFFSET = 0.05;

	private static final double OFFSET_PER_NOISE = 0.1;

	private static final double MAX_OFFSET = 0.25;

	/** A round ends at this standard error of the slope, or after so many windows. */
	private static final double SLOPE_ERROR = 0.3;

	private static final double LONGEST = 1.5;

	/** So many rounds that pull one way mean that the best size is far off. */
	private static final int LONG_RUN = 5;

	/** A dependency that has degraded is left in such strides, with no step back. */
	private static final double STRIDE = 0.2;

	static Hover around(double centre, Evidence evidence) {
		return new Hover(centre, -reach(centre, evidence), true, 0);
	}

	private static double reach(double centre, Evidence evidence) {
		// Half a task each way, or a small window would try the same size twice.
		return Math.min(MAX_OFFSET, Math.max(MIN_OFFSET + OFFSET_PER_NOISE * evidence.noise(), 0.5 / centre));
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
		double pull = this.arriving ? 0 : pull(evidence, width);
		int run = runAfter(pull);
		if (run >= LONG_RUN) {
			return new Climb(2 * size(), Latencies.NONE, Latencies.NONE);
		}
		boolean retreat = run <= -LONG_RUN;
		// A move of more than the offset could cancel the next step, which then tells
		// nothing.
		double move = retreat ? -STRIDE : Math.max(-width / 2, Math.min(width / 2, GAIN * pull / (1 + error * error)));
		double centre = Math.max(Window.MIN_SIZE, Math.min(evidence.max(), this.centre * Math.exp(move)));
		double side = (retreat || this.offset > 0) ? -1 : 1;
		return new Hover(centre, side * reach(centre, evidence), false, run);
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
		double pull = (BALANCE * step - rise) * step / Math.max(width * width, step * step);
		return Math.max(-MAX_PULL, Math.min(MAX_PULL, pull));
	}

}
