package io.github.backpressure.constraint;

/**
 * The latencies of the tasks that started under one size of a {@link Window}, as
 * logarithms.
 */
final class Round {

	private int count;

	private double latencies;

	private double squaredLatencies;

	private double concurrencies;

	void add(int concurrency, long latencyNanos) {
		double latency = Math.log((double) Math.max(1, latencyNanos));
		this.count++;
		this.latencies += latency;
		this.squaredLatencies += latency * latency;
		this.concurrencies += Math.log(Math.max(1, concurrency));
	}

	int count() {
		return this.count;
	}

	double latency() {
		return this.latencies / this.count;
	}

	double concurrency() {
		return this.concurrencies / this.count;
	}

	/** Returns the standard error of a difference between two rounds of so many tasks. */
	double error(double tasks) {
		double variance = Math.max(0, this.squaredLatencies / this.count - latency() * latency());
		return Math.sqrt(2 * variance / tasks);
	}

}
