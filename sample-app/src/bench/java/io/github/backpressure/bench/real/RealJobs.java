package io.github.backpressure.bench.real;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.backpressure.bench.real.jpa.Customers;

/**
 * Lays out lists of jobs. Sizes are for a heap of 512 MB. The seed decides the order and
 * the waits, and the sizes of all but feeds and the largest jobs.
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
			.mapToObj((order) -> new Job(type, order, between(leastMillis, mostMillis)))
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

	List<Job> customers() {
		return smallCustomers(scaled(4000));
	}

	List<Job> customersWithAFewHuge() {
		List<Job> huge = Collections.nCopies(scaled(6), new Job(Job.Type.CUSTOMER, Customers.HUGE, 0));
		return mixed(smallCustomers(scaled(2000)), huge);
	}

	private List<Job> smallCustomers(int count) {
		return draw(count, () -> new Job(Job.Type.CUSTOMER, between(1, Customers.SMALL), 0));
	}

	List<Job> tickets() {
		return draw(scaled(36), () -> new Job(Job.Type.TICKET, between(10, 300), between(1000, 3000)));
	}

	/** One document in six has 2 to 6 MB, and the others 100 KB at most. */
	List<Job> documents() {
		return mixed(draw(scaled(30), () -> new Job(Job.Type.DOCUMENT, between(2, 100), between(1000, 3000))),
				draw(scaled(6), () -> new Job(Job.Type.DOCUMENT, between(2048, 6144), between(1000, 3000))));
	}

	List<Job> mails() {
		return draw(scaled(200), () -> new Job(Job.Type.MAIL, between(10, 100), between(200, 600)));
	}

	/** Photos are 500 to 4,000 pixels wide, and files have 4,000 to 256,000 rows. */
	List<Job> uploads() {
		return mixed(draw(scaled(160), () -> new Job(Job.Type.PHOTO, 500 << sizeClass(), between(60, 180))),
				draw(scaled(100), () -> new Job(Job.Type.SALES, 4000 << (2 * sizeClass()), between(60, 180))));
	}

	/** Returns 0 to 3. Each is about a third as likely as the one before. */
	private int sizeClass() {
		return (int) Math.min(3, -Math.log(1 - this.random.nextDouble()) / Math.log(3));
	}

	private int between(int least, int most) {
		return this.random.nextInt(least, most + 1);
	}

	private static List<Job> draw(int count, Supplier<Job> job) {
		return Stream.generate(job).limit(count).toList();
	}

	private List<Job> mixed(List<Job> some, List<Job> others) {
		return shuffled(Stream.concat(some.stream(), others.stream()).toList());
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
