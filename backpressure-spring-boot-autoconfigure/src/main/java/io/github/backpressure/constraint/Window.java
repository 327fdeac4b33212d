package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

/**
 * How many tasks of one kind may run at once. It climbs while more of them get more done,
 * which keeps a dependency that slows under load from being flooded.
 * <p>
 * Rounds of tasks are compared by the slope of log latency over log concurrency. At 0
 * more tasks cost nothing, and at 1 they gain nothing. A cold window doubles until the
 * slope is steep, and from then on probes in small steps.
 */
final class Window {

	private static final int INITIAL = 16;

	private static final int MIN_SIZE = 2;

	private static final double STEEP = 0.5;

	/** A task that started in an emptier window says nothing about its size. */
	private static final double NEARLY_FULL = 0.85;

	private static final int MIN_ROUND = 8;

	/** The length of a round, in windows: after a doubling, and at most. */
	private static final double QUICK_ROUND = 0.2;

	private static final double LONGEST_ROUND = 6;

	/**
	 * A dependency with noisy latency needs rounds long enough for this standard error.
	 */
	private static final double SLOPE_ERROR = 0.3;

	/** Heavy-tailed waits would end the doubling by chance, were it ended by less. */
	private static final double ERRORS_TO_STOP_DOUBLING = 2;

	/** Probing around the best size costs throughput in proportion to the step. */
	private static final double MIN_STEP = 1.125;

	private static final double MAX_STEP = 1.2;

	private static final int UPS_BEFORE_DOUBLING = 7;

	/**
	 * Jobs of seconds cannot afford a round for each doubling, so they get one for this.
	 */
	private static final long DOUBLING_TIME = TimeUnit.MILLISECONDS.toNanos(300);

	private static final double MAX_LEAP = 16;

	/**
	 * Tasks that have never ended give no evidence, and might otherwise wait for ever.
	 */
	private static final long BLIND_PATIENCE = TimeUnit.SECONDS.toNanos(2);

	private volatile double size = INITIAL;

	private volatile int number;

	/** Guarded by this, as are the fields below. */
	private Round round = new Round();

	private @Nullable Round previous;

	private boolean limited;

	private double lastFactor = 1;

	private boolean wentDown;

	/** How many moves in a row have repeated the direction of the one before. */
	private int streak = UPS_BEFORE_DOUBLING;

	private boolean anyFinished;

	private long limitedSince;

	int size() {
		return (int) Math.round(this.size);
	}

	/** Returns the number of the round that a task starting now belongs to. */
	int round() {
		return this.number;
	}

	/** Notes that the window has held a task back, so that this round says something. */
	synchronized void held(long now) {
		if (!this.limited) {
			this.limited = true;
			this.limitedSince = now;
		}
		else if (!this.anyFinished && now - this.limitedSince >= BLIND_PATIENCE) {
			this.limitedSince = now;
			this.size *= 2;
		}
	}

	/**
	 * Takes a finished task that started in the given round, among so many of its kind.
	 */
	synchronized void finished(int number, int concurrency, long latencyNanos, int max) {
		this.anyFinished = true;
		// The first move is up whatever is measured, and long jobs should not wait for
		// it.
		boolean hurry = this.previous == null && this.limited && latencyNanos > DOUBLING_TIME;
		if (number != this.number || (!hurry && concurrency < NEARLY_FULL * Math.min(max, this.size))) {
			return;
		}
		this.round.add(concurrency, latencyNanos);
		if (hurry || isRoundOver()) {
			if (this.limited) {
				move(max);
			}
			this.round = new Round();
			this.number = number + 1;
			this.limited = false;
		}
	}

	private boolean isRoundOver() {
		int count = this.round.count();
		if (count < MIN_ROUND || this.previous == null) {
			return count >= MIN_ROUND;
		}
		double step = Math.max(Math.log(MIN_STEP), Math.abs(Math.log(this.lastFactor)));
		return count >= this.size * (isDoubling() ? QUICK_ROUND : 1)
				&& (this.round.error(count) <= SLOPE_ERROR * step || count >= LONGEST_ROUND * this.size);
	}

	private boolean isDoubling() {
		return this.lastFactor >= 2;
	}

	private void move(int max) {
		boolean down = this.previous != null && isSteep(this.previous);
		this.streak = (down == this.wentDown) ? this.streak + 1 : 0;
		this.wentDown = down;
		double before = Math.min(this.size, max);
		this.size = Math.max(MIN_SIZE, Math.min(max, down ? before / stepDown() : before * stepUp()));
		this.lastFactor = this.size / before;
		this.previous = this.round;
	}

	private boolean isSteep(Round previous) {
		double change = this.round.concurrency() - previous.concurrency();
		if (Math.abs(change) < 0.01) {
			return false;
		}
		double doubt = isDoubling() ? ERRORS_TO_STOP_DOUBLING * this.round.error(this.round.count()) : 0;
		return (this.round.latency() - previous.latency()) / change >= STEEP + doubt / Math.abs(change);
	}

	private double stepUp() {
		if (this.streak < UPS_BEFORE_DOUBLING) {
			return probe();
		}
		return Math.max(2, Math.min(MAX_LEAP, Math.pow(2, Math.exp(this.round.latency()) / DOUBLING_TIME)));
	}

	/** A leap that overshot is walked back in strides that start at half its length. */
	private double stepDown() {
		return Math.max(probe(), Math.pow(this.lastFactor, (this.lastFactor > 1) ? 0.5 : -0.7));
	}

	/** Returns the smallest step that the noise lets us judge, growing along a streak. */
	private double probe() {
		double judgeable = Math.exp(this.round.error(LONGEST_ROUND * this.size) / SLOPE_ERROR);
		return Math.min(2, Math.pow(Math.max(MIN_STEP, Math.min(MAX_STEP, judgeable)), Math.max(1, this.streak - 2)));
	}

}
