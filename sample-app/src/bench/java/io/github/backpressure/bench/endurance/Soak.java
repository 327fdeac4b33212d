package io.github.backpressure.bench.endurance;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Offers the sample three times what it can do, for a long time. */
final class Soak {

	private static final int OVERLOAD = 3;

	private static final int WARM_UP_JOBS = 30;

	private static final int TIMED_JOBS = 100;

	private static final int READINGS = 20;

	private static final double MB = 1024 * 1024;

	private final Duration length;

	private final List<Reading> readings = new ArrayList<>();

	private final List<Double> probeMillis = new ArrayList<>();

	Soak(Duration length) {
		this.length = length;
	}

	void run() throws Exception {
		try (Sample sample = new Sample("soak")) {
			double capacity = capacity(sample);
			Reading before = Reading.of(sample);
			System.out.printf("Soak: capacity %.1f jobs/s; at rest %s%n", capacity, before);
			Traffic traffic = new Traffic(sample, OVERLOAD * capacity);
			watch(sample);
			traffic.stop();
			awaitRest(sample);
			Reading after = Reading.of(sample);
			List<Double> probes = this.probeMillis.stream().sorted().toList();
			System.out.printf("Soak: sent %s, accepted %s, refused %s; at rest %s%n", traffic.sent, traffic.accepted,
					traffic.refused, after);
			System.out.printf(
					"Soak: %d probes answered 200; median %.0f ms, 99th percentile %.0f ms, slowest %.0f ms%n",
					probes.size(), probes.get(probes.size() / 2), probes.get(probes.size() * 99 / 100),
					probes.get(probes.size() - 1));
			checkBooks(sample, traffic);
			// The allowance at rest is for the web server's pooled buffers.
			assertThat(after.liveMb() - before.liveMb()).as("growth of the live heap at rest, in MB").isLessThan(8);
			assertThat(growth(Reading::objectsMb)).as("growth under load without arrays of bytes, in MB").isLessThan(1);
			assertThat(growth(Reading::threads)).as("growth of the thread count").isLessThan(10);
			System.out.println("Soak: passed");
		}
	}

	private static double capacity(Sample sample) {
		sample.send("POST", "/flood?count=" + WARM_UP_JOBS).join();
		awaitRest(sample);
		long start = System.nanoTime();
		sample.send("POST", "/flood?count=" + TIMED_JOBS).join();
		awaitRest(sample);
		return TIMED_JOBS * 1e9 / (System.nanoTime() - start);
	}

	private void watch(Sample sample) throws Exception {
		long start = System.nanoTime();
		for (int i = 1; i <= READINGS; i++) {
			while (System.nanoTime() - start < this.length.toNanos() * i / READINGS) {
				probe(sample, "liveness");
				probe(sample, "readiness");
				Thread.sleep(250);
			}
			this.readings.add(Reading.of(sample));
			System.out.printf("  %4d s  %s, %d queued%n", Duration.ofNanos(System.nanoTime() - start).toSeconds(),
					this.readings.get(i - 1), sample.thumbnails("queued"));
		}
	}

	private void probe(Sample sample, String name) {
		long start = System.nanoTime();
		assertThat(sample.send("GET", "/actuator/health/" + name).join().statusCode()).as(name).isEqualTo(200);
		this.probeMillis.add((System.nanoTime() - start) / 1e6);
	}

	private static void awaitRest(Sample sample) {
		await().atMost(Duration.ofMinutes(5))
			.until(() -> sample.read("queues", "queues.*.queued") + sample.read("queues", "queues.*.running") == 0);
	}

	private static void checkBooks(Sample sample, Traffic traffic) {
		long accepted = WARM_UP_JOBS + TIMED_JOBS + traffic.accepted.get();
		assertThat(traffic.accepted.get() + traffic.refused.get()).as("answers of 202 or 503")
			.isEqualTo(traffic.sent.get());
		assertThat(sample.thumbnails("outcomes.completed")).as("completed").isEqualTo(accepted);
		assertThat(sample.thumbnails("outcomes.rejected")).as("rejected").isEqualTo(traffic.refused.get());
		assertThat(sample.read("queues/notifications", "outcomes.completed")).as("notified").isEqualTo(accepted);
		assertThat(sample.read("queues", "queues.*.outcomes.*")).as("outcomes of all queues")
			.isEqualTo(sample.read("queues", "queues.*.submitted"));
		assertThat(traffic.refused.get()).as("refusals, without which the run was too short to overload").isPositive();
	}

	/** Compares the medians of the last quarter and the second; the first is warm-up. */
	private double growth(ToDoubleFunction<Reading> value) {
		return median(3, value) - median(1, value);
	}

	private double median(int quarter, ToDoubleFunction<Reading> value) {
		int size = READINGS / 4;
		return this.readings.stream().skip((long) quarter * size).limit(size).mapToDouble(value).sorted().toArray()[size
				/ 2];
	}

	/**
	 * The heap after a full collection, and the threads.
	 *
	 * @param liveMb all that is live, which swings with the pictures of running jobs
	 * @param objectsMb the same without arrays of bytes
	 * @param threads the JVM's live threads
	 */
	private record Reading(double liveMb, double objectsMb, long threads) {

		static Reading of(Sample sample) throws IOException {
			List<String> histogram = sample.jvm.jcmd("GC.class_histogram");
			double live = megabytes(histogram, "Total");
			return new Reading(live, live - megabytes(histogram, " [B "),
					sample.read("metrics/jvm.threads.live", "measurements[0].value"));
		}

		private static double megabytes(List<String> histogram, String row) {
			String line = histogram.stream().filter((text) -> text.contains(row)).reduce((a, b) -> b).orElseThrow();
			return Long.parseLong(line.strip().split(" +", -1)[2]) / MB;
		}

		@Override
		public String toString() {
			return "%.1f MB live (%.2f without byte arrays), %d threads".formatted(this.liveMb, this.objectsMb,
					this.threads);
		}

	}

}
