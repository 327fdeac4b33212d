package io.github.backpressure.bench.admission;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;

/**
 * Finds the best peer for a workload in hindsight. Spring's pool climbs a ladder of sizes
 * in single runs, and the other peers then challenge the best of them.
 */
final class Sweep {

	private static final List<Integer> SIZES = List.of(1, 2, 3, 4, 6, 8, 10, 12, 13, 14, 15, 16, 18, 20, 24, 28, 32, 40,
			48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096);

	private static final List<String> OTHER_POOLS = List.of("jdk", "jboss", "bulkhead");

	/** A run that takes this many times the best is stopped. */
	private static final double CUT_OFF = 1.25;

	/** One step that gains nothing may be noise; so many in a row end a climb. */
	private static final int PATIENCE = 2;

	private final Workload workload;

	private final Options options;

	/** The runs of each peer that has finished them all, best first. */
	private final List<Series> survivors = new ArrayList<>();

	private final Set<Integer> sizesTried = new HashSet<>();

	Sweep(Workload workload, Options options) {
		this.workload = workload;
		this.options = options;
	}

	/** Returns the runs of the best peer of all. */
	Series bestPeer() {
		climb();
		if (!this.options.quick() && !this.survivors.isEmpty()) {
			int size = leader().size();
			OTHER_POOLS.forEach((pool) -> attempt(new Subject(pool, size)));
			attempt(Subject.VEGAS);
			attempt(Subject.GRADIENT2);
		}
		return finalist();
	}

	/** Returns the runs of Spring's pool at its best size. */
	Series bestSpringPool() {
		climb();
		return finalist();
	}

	private void climb() {
		int first = Math.min(this.workload.likelySize(new Scenarios(this.options)), this.options.maxSize());
		if (attempt(Subject.spring(first)).finished() && !this.options.quick()) {
			walk(SIZES.stream().filter((size) -> size > first && size <= this.options.maxSize()).toList());
		}
		if (this.survivors.isEmpty() || (!this.options.quick() && leader().size() == first)) {
			walk(below(first));
		}
	}

	private void walk(List<Integer> sizes) {
		int setbacks = 0;
		for (int size : sizes) {
			Result result = attempt(Subject.spring(size));
			if (this.survivors.isEmpty()) {
				continue;
			}
			setbacks = (leader().size() == size) ? 0 : setbacks + 1;
			boolean died = !result.finished() && !result.equals(Result.CUT_OFF);
			if (died || setbacks == PATIENCE || this.options.quick()) {
				return;
			}
		}
	}

	/**
	 * Repeats the leader until one stays ahead, since a first run may have been lucky.
	 * One that then loses work gives way to the next.
	 */
	private Series finalist() {
		while (!this.survivors.isEmpty()) {
			if (this.survivors.get(0).results().size() >= this.options.runs()) {
				return this.survivors.get(0);
			}
			Subject leader = leader();
			Series series = this.survivors.remove(0)
				.extendTo(this.options.runs(), () -> Trial.fork(this.workload, leader, Trial.NO_CUT_OFF, this.options));
			if (series.failures().isEmpty()) {
				rank(series);
			}
			for (int size : below(leader.size())) {
				if (this.survivors.isEmpty() && !this.sizesTried.contains(size)) {
					attempt(Subject.spring(size));
				}
			}
		}
		return new Series("none survives", List.of());
	}

	private Result attempt(Subject peer) {
		Metric metric = this.workload.metric();
		boolean timed = metric.equals(Batch.SECONDS) && !this.survivors.isEmpty();
		double cutOff = timed ? CUT_OFF * this.survivors.get(0).median(metric.name()) : Trial.NO_CUT_OFF;
		Result result = Trial.fork(this.workload, peer, cutOff, this.options);
		this.sizesTried.add(peer.size());
		if (result.finished()) {
			rank(new Series(peer.toString(), List.of(result)));
		}
		return result;
	}

	private void rank(Series series) {
		this.survivors.add(series);
		this.survivors.sort(this.workload.metric().bestFirst());
	}

	private Subject leader() {
		return Subject.parse(this.survivors.get(0).label());
	}

	private static List<Integer> below(int limit) {
		return SIZES.stream().filter((size) -> size < limit).sorted(Comparator.reverseOrder()).toList();
	}

}
