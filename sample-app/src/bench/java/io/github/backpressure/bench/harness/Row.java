package io.github.backpressure.bench.harness;

/**
 * One line of the table.
 *
 * @param workload what was run
 * @param metric what is compared
 * @param ours our runs
 * @param peer the runs that they are compared with
 * @param target the ratio to reach, or {@link #NO_TARGET}
 */
public record Row(String workload, Metric metric, Series ours, Series peer, double target) {

	public static final double NO_TARGET = 0;

	/** No workload may be further behind Boot's default. */
	public static final double FLOOR = 0.95;

	/** Returns how many times better ours is, or NaN where a side lost work. */
	public double ratio() {
		boolean sound = this.ours.failures().isEmpty() && this.peer.failures().isEmpty();
		return sound ? this.metric.ratio(this.ours, this.peer) : Double.NaN;
	}

	public boolean hasTarget() {
		return this.target > NO_TARGET;
	}

	public boolean missed() {
		return !this.ours.failures().isEmpty() || ratio() < this.target;
	}

}
