package io.github.backpressure.bench.real;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Row;

/**
 * The real workloads. Sizes are for a heap of 512 MB, and the same for every seed, which
 * decides their order and the waits.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable.
enum RealWorkload {

	FEEDS(2, Row.NO_TARGET, 16, List.of(2, 4, 8, 12, 16, 24, 32, 64, 128)),
	FEEDS_OWN_CLIENT(Row.NO_TARGET, 0.9, 64, List.of(8, 16, 64, 256)),
	EXPORTS(1.3, Row.NO_TARGET, 4, List.of(1, 2, 3, 4, 6, 8, 16)),
	EXPORTS_IN_A_ROW(1.3, Row.NO_TARGET, 2, List.of(1, 2, 3, 4, 8)),
	TRANSACTIONS(Row.NO_TARGET, 0.9, 9, List.of(8, 9, 12));

	private static final double HEAP_BYTES = 512 << 20;

	/** The ratio to reach against the best peer. */
	final double bestPeerTarget;

	/** The ratio to reach against Boot's default executor. */
	final double bootTarget;

	/** The pool size at which a sweep begins. */
	final int firstSize;

	final List<Integer> sizes;

	RealWorkload(double bestPeerTarget, double bootTarget, int firstSize, List<Integer> sizes) {
		this.bestPeerTarget = bestPeerTarget;
		this.bootTarget = bootTarget;
		this.firstSize = firstSize;
		this.sizes = sizes;
	}

	String label() {
		return name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

	/** Returns the bean whose method the jobs call. */
	Class<?> bean() {
		return switch (this) {
			case FEEDS, FEEDS_OWN_CLIENT -> FeedJobs.class;
			case EXPORTS, EXPORTS_IN_A_ROW -> ExportJobs.class;
			case TRANSACTIONS -> TransactionJobs.class;
		};
	}

	CompletableFuture<?> call(Object bean, Job job) {
		return switch (this) {
			case FEEDS -> ((FeedJobs) bean).importFeed(job.size(), job.millis());
			case FEEDS_OWN_CLIENT -> ((FeedJobs) bean).importWithOwnClient(job.size(), job.millis());
			case EXPORTS, EXPORTS_IN_A_ROW -> ((ExportJobs) bean).export(job.size(), job.millis());
			case TRANSACTIONS -> ((TransactionJobs) bean).settle(job.size(), job.millis());
		};
	}

	List<Job> jobs(Options options) {
		Random random = options.random(label());
		double scale = options.scale();
		return switch (this) {
			case FEEDS -> feeds(scaled(800, scale), 3 * Math.max(1, scale), 1.5, random);
			// Any eight of these together take 61% of the heap at most.
			case FEEDS_OWN_CLIENT -> feeds(scaled(250, scale), 1, 2, random);
			case EXPORTS -> exports(scale, false, random);
			case EXPORTS_IN_A_ROW -> exports(scale, true, random);
			case TRANSACTIONS -> IntStream.rangeClosed(1, scaled(220, scale))
				.mapToObj((order) -> new Job(order, random.nextInt(100, 501)))
				.toList();
		};
	}

	/** The {@code largest} take 40% of the heap, and the others less by a power law. */
	private static List<Job> feeds(int count, double largest, double exponent, Random random) {
		List<Job> feeds = new ArrayList<>();
		for (int rank = 1; rank <= count; rank++) {
			double heapShare = 0.4 * Math.min(1, Math.pow(largest / rank, exponent));
			int items = Math.max(20, (int) (heapShare * HEAP_BYTES / Feeds.TREE_BYTES_AN_ITEM));
			feeds.add(new Job(items, (int) (250 * Math.exp(0.4 * random.nextGaussian()))));
		}
		Collections.shuffle(feeds, random);
		return feeds;
	}

	private static List<Job> exports(double scale, boolean inARow, Random random) {
		Job large = new Job((int) (HEAP_BYTES / 3 / ExportJobs.HEAP_BYTES_A_ROW), 300);
		List<Job> exports = new ArrayList<>();
		for (int i = scaled(80, scale); i > 0; i--) {
			exports.add(new Job(random.nextInt(10, 60), random.nextInt(150, 350)));
		}
		exports.addAll(exports.size() / 2, Collections.nCopies(scaled(4, scale), large));
		if (!inARow) {
			Collections.shuffle(exports, random);
		}
		return exports;
	}

	private static int scaled(int count, double scale) {
		return (int) Math.ceil(count * scale);
	}

	/**
	 * The arguments of one call.
	 *
	 * @param size the items of a feed, the rows of an export, or the number of an order
	 * @param millis how long the server takes to answer
	 */
	record Job(int size, int millis) {
	}

}
