package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

/**
 * How many tasks of one kind may run at once. It climbs while more of them get more done,
 * which keeps a dependency that slows under load from being flooded.
 * <p>
 * Rounds of tasks are compared by the slope of log latency over log concurrency. At 0
 * more tasks cost nothing, and at 1 they gain nothing.
 */
final class Window {

	private static final int INITIAL = 16;

	private static final int MIN_ROUND = 8;

	private static final double STEEP = 0.5;

	private static final double STEP = 1.25;

	private static final int UPS_BEFORE_DOUBLING = 4;

	/**
	 * Jobs of seconds cannot afford a round for each doubling, so they get one for this.
	 */
	private static final long DOUBLING_TIME = TimeUnit.MILLISECONDS.toNanos(300);

	private static final double MAX_LEAP = 16;

	/**
	 * Tasks that have never ended give no evidence, and might otherwise wait for ever.
	 */
	private static final long BLIND_PATIENCE = TimeUnit.SECONDS.toNanos(2);

	private final double min;

	private volatile double size;

	private volatile int round;

	/** Guarded by this, as are the fields below. */
	private boolean limited;

	private int finished;

	private double logLatencies;

	private double logConcurrencies;

	private double lastLogLatency = Double.NaN;

	private double lastLogConcurrency;

	private double lastFactor = 1;

	private int ups = UPS_BEFORE_DOUBLING;

	private boolean blind = true;

	private boolean blindClockRunning;

	private long blindSince;

	Window(double cores) {
		this.min = Math.ceil(cores);
		this.size = Math.max(INITIAL, this.min);
	}

	int size() {
		return (int) Math.round(this.size);
	}

	int round() {
		return this.round;
	}

	/** Notes that the window has held a task back, so that this round says something. */
	synchronized void held(long now) {
		this.limited = true;
		if (!this.blind) {
			return;
		}
		if (!this.blindClockRunning) {
			this.blindClockRunning = true;
			this.blindSince = now;
		}
		else if (now - this.blindSince >= BLIND_PATIENCE) {
			this.blindSince = now;
			this.size *= 2;
		}
	}

	/**
	 * Takes a finished task that started in the given round, among so many of its kind.
	 */
	synchronized void finished(int round, int concurrency, long latencyNanos, int max) {
		this.blind = false;
		if (round != this.round) {
			return;
		}
		this.logLatencies += Math.log((double) Math.max(1, latencyNanos));
		this.logConcurrencies += Math.log(Math.max(1, concurrency));
		if (++this.finished >= Math.max(MIN_ROUND, size() / 2)) {
			if (this.limited) {
				move(this.logLatencies / this.finished, this.logConcurrencies / this.finished, max);
			}
			this.round = round + 1;
			this.limited = false;
			this.finished = 0;
			this.logLatencies = 0;
			this.logConcurrencies = 0;
		}
	}

	private void move(double logLatency, double logConcurrency, int max) {
		double change = logConcurrency - this.lastLogConcurrency;
		boolean down = Math.abs(change) >= 0.01 && (logLatency - this.lastLogLatency) / change >= STEEP;
		double factor;
		if (down) {
			// A leap that overshot is halved, and not walked back.
			factor = 1 / Math.max(STEP, Math.sqrt(this.lastFactor));
			this.ups = 0;
		}
		else if (this.ups++ >= UPS_BEFORE_DOUBLING) {
			factor = Math.max(2, Math.min(MAX_LEAP, Math.pow(2, Math.exp(logLatency) / DOUBLING_TIME)));
		}
		else {
			factor = STEP;
		}
		double before = Math.min(this.size, max);
		this.size = Math.max(this.min, Math.min(max, before * factor));
		this.lastFactor = this.size / before;
		this.lastLogLatency = logLatency;
		this.lastLogConcurrency = logConcurrency;
	}

}
