package io.github.backpressure.internal.limit;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.internal.limit.SampleWindow.Sample;
import org.jspecify.annotations.Nullable;

/**
 * Seeks the concurrency at which a kind has most successes a second. After each
 * {@link SampleWindow} it takes a step up if the last change of concurrency showed that
 * more tasks get more done, and else down. Steps grow while they point one way, and
 * shrink when they turn.
 */
final class HillClimb {

	private static final int MIN_SIZE = 2;

	/** The variance of latencies is a moving average over about this many tasks. */
	private static final int VARIANCE_SPAN = 16;

	/** A step is the logarithm of the ratio of two sizes. This is the usual longest. */
	private static final double DOUBLING = Math.log(2);

	/** A step costs throughput on either side of the best size, so the least is small. */
	private static final double MIN_STEP = Math.log(1.1);

	/** Noise widens the least step, as a small one would need too large a sample. */
	private static final double STEP_PER_VARIANCE = 0.35;

	/**
	 * Circling the best size takes up to so many more steps each way; further ones grow.
	 */
	private static final int STEADY_STEPS = 2;

	/** More tasks are worth it if a tenth more get at least 3% more done. */
	private static final double MIN_SLOPE = 0.3;

	/** A sample must be large enough to tell the slope within this error. */
	private static final double SLOPE_ERROR = 0.35;

	/** Fewer tasks than this say little, however alike they are. */
	private static final int MIN_SAMPLE = 8;

	/** A task that starts below this part of the limit says nothing about it. */
	private static final double BINDING = 0.85;

	/** Tasks that slow down by this factor are slower than a step can explain. */
	private static final double OVERDUE = 3;

	/** Long tasks cannot afford a sample for each doubling, so they get one for this. */
	private static final long DOUBLING_TIME = TimeUnit.MILLISECONDS.toNanos(300);

	private static final long BLIND_PATIENCE = TimeUnit.SECONDS.toNanos(2);

	private static final double MAX_FIRST_STEP = 5 * DOUBLING;

	/** Keeps a single stalled task from lengthening the samples that follow. */
	private static final double MAX_VARIANCE = 2;

	private final int baseline;

	private int size;

	/** When the last task started. */
	private long startedAt;

	private @Nullable SampleWindow window;

	private @Nullable Sample previous;

	/** The last step; negative if it went down. */
	private double step = DOUBLING;

	/** How many steps have followed one in the same direction. */
	private int streak;

	/** Every step so far has gone up. */
	private boolean slowStart = true;

	/** The logarithm of the last successful task's latency in nanoseconds, or NaN. */
	private double logLatency = Double.NaN;

	/** Whether the last task succeeded. */
	private boolean succeeded = true;

	/** How many more steps compare a sample in whose time a task failed. */
	private int stepsWithFailures;

	/** How many tasks the variance is over. */
	private int ended;

	/** The moving variance of the logarithm of what a task adds to the throughput. */
	private double variance;

	/** Starts from a size, and goes back to the baseline if nothing succeeds. */
	HillClimb(int baseline, int size) {
		this.baseline = baseline;
		this.size = size;
	}

	int size() {
		return this.size;
	}

	/** Returns the size, or the last one sampled while a larger is being tried. */
	int proven() {
		return (this.previous != null) ? (int) Math.min(this.size, this.previous.concurrency()) : this.size;
	}

	/** Returns the nanoseconds that the last successful task took, or NaN. */
	double latencyNanos() {
		return Math.exp(this.logLatency);
	}

	/** Doubles a full limit while no task has ended, as those may never give evidence. */
	void growBlindly(int running, int max, long now) {
		if (this.ended == 0 && running >= this.size && now - this.startedAt >= BLIND_PATIENCE) {
			this.size = (int) Math.max(this.size, Math.min(max, 2L * this.size));
		}
	}

	/** Counts a task that starts, and returns the sample window that takes it, if any. */
	@Nullable SampleWindow onStart(int running, int max, long now) {
		this.startedAt = now;
		double latency = (this.previous == null && this.size == this.baseline) ? latencyNanos() : 0;
		if (latency > DOUBLING_TIME && running >= this.size && max > this.size) {
			this.previous = new Sample(running, running / latency);
			resize(Math.min(MAX_FIRST_STEP, DOUBLING * (1 + latency / DOUBLING_TIME)), max);
		}
		int size = Math.min(max, this.size);
		if (running < BINDING * size) {
			return null;
		}
		if (this.window == null) {
			// Each of the two compared samples adds variance / count to the error.
			double error = SLOPE_ERROR * this.step;
			double forNoise = 2 * this.variance / (error * error);
			this.window = new SampleWindow((int) Math.max(forNoise, Math.max(MIN_SAMPLE, (1 - BINDING) * size)));
		}
		return this.window.onStart(running, now) ? this.window : null;
	}

	/** Counts a task that ends, given what {@link #onStart} returned for it. */
	void onEnd(@Nullable SampleWindow own, boolean succeeded, long latencyNanos, int max, long now) {
		// Differences between neighbours leave out what the limit itself causes.
		double log = succeeded ? Math.log((double) Math.max(1, latencyNanos)) : this.logLatency;
		double difference = Double.isNaN(this.logLatency) ? 0 : log - this.logLatency;
		// A failure among successes is noise in the throughput too.
		double noise = (difference * difference + ((succeeded != this.succeeded) ? 1 : 0)) / 2;
		this.ended = Math.min(VARIANCE_SPAN, this.ended + 1);
		this.variance += (Math.min(MAX_VARIANCE, noise) - this.variance) / this.ended;
		this.succeeded = succeeded;
		this.stepsWithFailures = succeeded ? this.stepsWithFailures : 2;
		this.logLatency = log;
		if (own != null) {
			own.onEnd(succeeded, now);
		}
		SampleWindow window = this.window;
		if (window != null) {
			window.advance(now);
			boolean overdue = this.previous != null && window.started() >= MIN_SAMPLE
					&& window.result().cost() > OVERDUE * (1 + this.variance) * this.previous.cost();
			if (window.isComplete() && window.allFailed()) {
				startOver();
			}
			else if (window.isComplete() || overdue) {
				move(window.result(), max);
			}
		}
	}

	/** Counts a task that leaves unmeasured, which spoils its sample window. */
	void onAbandon(@Nullable SampleWindow own) {
		if (own != null && own.equals(this.window)) {
			this.window = null;
		}
	}

	/** A sample without a success has no slope, and more tasks would only fail faster. */
	private void startOver() {
		this.window = null;
		this.size = this.baseline;
		this.previous = null;
		this.step = DOUBLING;
		this.slowStart = true;
	}

	private void move(Sample sample, int max) {
		double slope = (this.previous != null) ? slope(this.previous, sample, max) : 1;
		this.previous = sample;
		// Ending the first climb by chance costs more than one step too many does, so
		// the slope gets the benefit of its standard error.
		slope += this.slowStart ? Math.sqrt(2 * Math.min(1, this.variance) / MIN_SAMPLE) / DOUBLING : 0;
		// Fewer tasks than the baseline are right only if they get more done.
		boolean up = slope > ((this.size <= this.baseline) ? -MIN_SLOPE : MIN_SLOPE);
		this.slowStart &= up;
		this.streak = (up == (this.step > 0)) ? this.streak + 1 : 0;
		double length = Math.abs(this.step);
		if (this.streak > 0) {
			length = Math.min(DOUBLING, (this.streak > STEADY_STEPS) ? 2 * length : length);
		}
		else {
			// The steeper throughput has fallen, the further back its peak lies.
			length *= up ? 0.5 : Math.max(0.5, Math.min(1, (1 - slope) / 2));
		}
		resize((up ? 1 : -1) * Math.max(Math.max(MIN_STEP, STEP_PER_VARIANCE * this.variance), length), max);
	}

	/** Returns by how many percent throughput grows with a percent more concurrency. */
	private double slope(Sample previous, Sample sample, int max) {
		double change = Math.log(sample.concurrency() / previous.concurrency());
		if (Math.abs(change) < MIN_STEP / 2) {
			// With no change to learn from, it goes on, or turns back at either end.
			return (this.size < max && (this.size == MIN_SIZE || this.step > 0)) ? 1 : -1;
		}
		return Math.log(sample.throughput() / previous.throughput()) / change;
	}

	private void resize(double step, int max) {
		int from = Math.min(max, this.size);
		int to = (int) Math.round(from * Math.exp(step));
		// Only slower answers may take it under the baseline; overload has its own cap.
		int least = (this.stepsWithFailures > 0) ? Math.min(from, this.baseline) : MIN_SIZE;
		this.stepsWithFailures = Math.max(0, this.stepsWithFailures - 1);
		this.size = Math.max(least, Math.min(max, (to != from) ? to : from + (int) Math.signum(step)));
		this.step = (this.size != from) ? step : Math.copySign(MIN_STEP, step);
		this.window = null;
	}

}
