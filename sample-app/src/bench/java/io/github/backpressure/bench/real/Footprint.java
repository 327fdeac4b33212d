package io.github.backpressure.bench.real;

import java.io.IOException;
import java.util.List;
import java.util.function.ToDoubleFunction;

import io.github.backpressure.bench.harness.Child;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

/**
 * What a service holds while no job runs.
 *
 * @param liveMb the heap after a full collection
 * @param threads the JVM's live threads
 * @param descriptors its open files and sockets
 */
record Footprint(double liveMb, long threads, long descriptors) {

	/** The fewest readings in which {@link #checkGrowth} can tell warm-up from a leak. */
	static final int MIN_READINGS = 3;

	/** Allows for the buffers of idle threads and connections. */
	private static final double HEAP_ALLOWANCE_MB = 4;

	/** Allows for idle threads, whose number follows the latest peak. */
	private static final int THREAD_ALLOWANCE = 50;

	/** Allows for the web server's idle connections. */
	private static final int DESCRIPTOR_ALLOWANCE = 30;

	static Footprint of(Child jvm) throws IOException {
		List<String> histogram = jvm.jcmd("GC.class_histogram");
		long liveBytes = Long.parseLong(histogram.get(histogram.size() - 1).split(" +", -1)[2]);
		long threads = jvm.jcmd("Thread.print").stream().filter((line) -> line.contains("Thread.State")).count();
		return new Footprint(liveBytes / (1024.0 * 1024), threads, jvm.descriptors());
	}

	/** Compares the two halves of the readings. The first reading is warm-up. */
	static void checkGrowth(List<Footprint> readings) {
		int half = (readings.size() - 1) / 2;
		List<Footprint> early = readings.subList(1, 1 + half);
		List<Footprint> late = readings.subList(readings.size() - half, readings.size());
		double heap = median(late, Footprint::liveMb) - median(early, Footprint::liveMb);
		double threads = median(late, Footprint::threads) - median(early, Footprint::threads);
		double descriptors = median(late, Footprint::descriptors) - median(early, Footprint::descriptors);
		System.out.printf("Soak: growth of %+.1f MB, %+.0f threads and %+.0f descriptors%n", heap, threads,
				descriptors);
		assertSoftly((softly) -> {
			softly.assertThat(heap).as("growth of the live heap, in MB").isLessThan(HEAP_ALLOWANCE_MB);
			softly.assertThat(threads).as("growth of threads").isLessThan(THREAD_ALLOWANCE);
			softly.assertThat(descriptors).as("growth of file descriptors").isLessThan(DESCRIPTOR_ALLOWANCE);
		});
	}

	private static double median(List<Footprint> readings, ToDoubleFunction<Footprint> value) {
		return readings.stream().mapToDouble(value).sorted().toArray()[readings.size() / 2];
	}

	@Override
	public String toString() {
		return "%.1f MB live, %d threads, %d descriptors".formatted(this.liveMb, this.threads, this.descriptors);
	}

}
