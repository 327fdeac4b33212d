package io.github.backpressure.bench.real;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lays out lists of jobs. Sizes are for a heap of 512 MB, and the same for every seed,
 * which decides their order and the waits.
 */
final class RealJobs {

	private static final double HEAP_BYTES = 512 << 20;

	private final Random random;

	private final double scale;

	RealJobs(Random random, double scale) {
		this.random = random;
		this.scale = scale;
	}

	List<Job> feeds() {
		return feeds(Job.Type.FEED, scaled(800), 3 * Math.max(1, this.scale), 1.5);
	}

	/** One feed in a hundred takes a third of the heap, and the others 2% at most. */
	List<Job> feedsWithOneLargeInAHundred() {
		int large = scaled(8);
		return feeds(Job.Type.FEED, 100 * large,
				(rank) -> (rank <= large) ? 1.0 / 3 : 0.02 * Math.pow((double) large / rank, 1.5));
	}

	/** Any eight of these together take 61% of the heap at most. */
	List<Job> feedsByOwnClient() {
		return feeds(Job.Type.FEED_OWN_CLIENT, scaled(250), 1, 2);
	}

	/** The {@code largest} take 40% of the heap, and the others less by a power law. */
	private List<Job> feeds(Job.Type type, int count, double largest, double exponent) {
		return feeds(type, count, (rank) -> 0.4 * Math.min(1, Math.pow(largest / rank, exponent)));
	}

	private List<Job> feeds(Job.Type type, int count, IntToDoubleFunction heapShareByRank) {
		List<Job> feeds = new ArrayList<>();
		for (int rank = 1; rank <= count; rank++) {
			double heapShare = heapShareByRank.applyAsDouble(rank);
			int items = Math.max(20, (int) (heapShare * HEAP_BYTES / Feeds.TREE_BYTES_AN_ITEM));
			feeds.add(new Job(type, items, (int) (250 * Math.exp(0.4 * this.random.nextGaussian()))));
		}
		return shuffled(feeds);
	}

	List<Job> exportsAtRandom() {
		return shuffled(exportsInARow());
	}

	List<Job> exportsInARow() {
		return exports(scaled(80), scaled(4));
	}

	/** Each large export takes a third of the heap, and they come halfway, in a row. */
	private List<Job> exports(int small, int large) {
		List<Job> exports = new ArrayList<>();
		for (int i = 0; i < small; i++) {
			exports.add(new Job(Job.Type.EXPORT, this.random.nextInt(10, 60), this.random.nextInt(150, 350)));
		}
		Job third = new Job(Job.Type.EXPORT, (int) (HEAP_BYTES / 3 / ExportJobs.HEAP_BYTES_A_ROW), 300);
		exports.addAll(small / 2, Collections.nCopies(large, third));
		return exports;
	}

	List<Job> transactions() {
		return ofOrders(Job.Type.TRANSACTION, scaled(220), 100, 500);
	}

	List<Job> webhooks() {
		return ofOrders(Job.Type.WEBHOOK, scaled(2000), 40, 80);
	}

	private List<Job> ofOrders(Job.Type type, int count, int leastMillis, int mostMillis) {
		return IntStream.rangeClosed(1, count)
			.mapToObj((order) -> new Job(type, order, this.random.nextInt(leastMillis, mostMillis + 1)))
			.toList();
	}

	/**
	 * An eighth of each workload in turn, and then another eighth of each at once. One
	 * feed in each half has the largest size, and three large exports come in a row.
	 */
	List<Job> aDay() {
		return Stream.concat(eighths(scaled(3)).stream(), shuffled(eighths(0)).stream()).toList();
	}

	private List<Job> eighths(int largeExports) {
		return Stream
			.of(feeds(Job.Type.FEED, scaled(100), 1, 1.5), ofOrders(Job.Type.WEBHOOK, scaled(250), 40, 80),
					exports(scaled(10), largeExports), ofOrders(Job.Type.TRANSACTION, scaled(28), 100, 500))
			.flatMap(List::stream)
			.toList();
	}

	private List<Job> shuffled(List<Job> jobs) {
		List<Job> shuffled = new ArrayList<>(jobs);
		Collections.shuffle(shuffled, this.random);
		return shuffled;
	}

	private int scaled(int count) {
		return (int) Math.ceil(count * this.scale);
	}

}
