package io.github.backpressure.constraint;

/**
 * A sample of latencies, as logarithms of nanoseconds.
 *
 * @param count how many there are, or their weight once they have faded
 * @param mean their mean
 * @param squares the sum of their squared distances from the means of their own rounds
 * @param degrees the degrees of freedom of that sum
 */
record Latencies(double count, double mean, double squares, double degrees) {

	static final Latencies NONE = new Latencies(0, 0, 0, 0);

	/** Pools two samples. The difference between their means does not count as noise. */
	Latencies plus(Latencies other) {
		double count = this.count + other.count;
		double mean = (count > 0) ? (this.mean * this.count + other.mean * other.count) / count : 0;
		return new Latencies(count, mean, this.squares + other.squares, this.degrees + other.degrees);
	}

	Latencies faded(double weight) {
		return new Latencies(weight * this.count, this.mean, weight * this.squares, weight * this.degrees);
	}

	double deviation() {
		return (this.degrees > 0) ? Math.sqrt(this.squares / this.degrees) : 0;
	}

}
