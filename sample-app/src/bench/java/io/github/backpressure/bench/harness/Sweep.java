package io.github.backpressure.bench.harness;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * Finds the best peer for a workload in hindsight. Spring's pool climbs a ladder of sizes
 * in single runs, and the other peers then challenge the best of them.
 */
public final class Sweep {

	/** Values of Temporal's ramp throttle, in milliseconds. The first is its default. */
	private static final List<Integer> RAMPS = List.of(50, 10, 2, 0);

	private static final List<String> OTHER_POOLS = List.of("jdk", "jboss", "bulkhead");

	/** A run that takes this many times the best is stopped. */
	private static final double CUT_OFF = 1.25;

	private final Plan plan;

	private final Options options;

	/** The runs of each peer that has finished them all, best first. */
	private final List<Series> survivors = new ArrayList<>();

	private final Set<Integer> sizesTried = new HashSet<>();

	public Sweep(Plan plan, Options options) {
		this.plan = plan;
		this.options = options;
	}

	/** Returns the runs of the best peer of all. */
	public Series bestPeer() {
		climb();
		if (!this.options.quick()) {
			if (this.plan.thorough() && !this.survivors.isEmpty()) {
				int size = leader().size();
				OTHER_POOLS.forEach((pool) -> attempt(new Subject(pool, size)));
				attempt(Subject.VEGAS);
				attempt(Subject.GRADIENT2);
			}
			rampUpTemporal();
		}
		return finalist();
	}

	/** Shortens the throttle until work is lost. Skips one that alone takes too long. */
	private void rampUpTemporal() {
		List<Integer> ramps = RAMPS.stream()
			.filter((millis) -> millis / 1000.0 * this.plan.jobs() < cutOffSeconds() / CUT_OFF)
			.limit(this.plan.thorough() ? RAMPS.size() : 2)
			.toList();
		for (int millis : ramps) {
			if (attempt(new Subject("temporal", millis)).lostWork()) {
				return;
			}
		}
	}

	private void climb() {
		int first = Math.min(this.plan.firstSize(), this.options.maxSize());
		if (attempt(Subject.spring(first)).finished() && !this.options.quick()) {
			walk(this.plan.sizes().stream().filter((size) -> size > first && size <= this.options.maxSize()).toList());
		}
		if (this.survivors.isEmpty() || (!this.options.quick() && leader().size() == first)) {
			walk(below(first));
		}
	}

	private void walk(List<Integer> sizes) {
		// One step that gains nothing may be noise.
		int patience = this.plan.thorough() ? 2 : 1;
		int setbacks = 0;
		for (int size : sizes) {
			Result result = attempt(Subject.spring(size));
			if (this.survivors.isEmpty()) {
				if (result.wasCutOff()) {
					return;
				}
				continue;
			}
			setbacks = (leader().size() == size) ? 0 : setbacks + 1;
			if (result.lostWork() || setbacks == patience || this.options.quick()) {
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
			if (this.survivors.get(0).results().size() >= this.plan.runs()) {
				return this.survivors.get(0);
			}
			Subject leader = leader();
			Series series = this.survivors.remove(0)
				.extendUnlessFailed(this.plan.runs(), () -> this.plan.trial().apply(leader, this.plan.limitSeconds()));
			if (series.failures().isEmpty()) {
				rank(series);
			}
			for (int size : below(leader.name().equals("temporal") ? this.plan.firstSize() : leader.size())) {
				if (this.survivors.isEmpty() && !this.sizesTried.contains(size)) {
					attempt(Subject.spring(size));
				}
			}
		}
		return new Series("none survives", List.of());
	}

	private Result attempt(Subject peer) {
		Result result = this.plan.trial().apply(peer, cutOffSeconds());
		if (peer.equals(Subject.spring(peer.size()))) {
			this.sizesTried.add(peer.size());
		}
		if (result.finished()) {
			rank(new Series(peer.toString(), List.of(result)));
		}
		return result;
	}

	private double cutOffSeconds() {
		boolean timed = this.plan.metric().isSeconds() && !this.survivors.isEmpty();
		return timed ? CUT_OFF * this.survivors.get(0).median(this.plan.metric().name()) : this.plan.limitSeconds();
	}

	private void rank(Series series) {
		this.survivors.add(series);
		this.survivors.sort(this.plan.metric().bestFirst());
	}

	private Subject leader() {
		return Subject.parse(this.survivors.get(0).label());
	}

	private List<Integer> below(int limit) {
		return this.plan.sizes().stream().filter((size) -> size < limit).sorted(Comparator.reverseOrder()).toList();
	}

	/**
	 * What to sweep, and how far.
	 *
	 * @param trial runs a subject once, and cuts it off after so many seconds
	 * @param metric what the peers are ranked by
	 * @param sizes the pool sizes, ascending
	 * @param firstSize the pool size to begin with
	 * @param jobs the number of jobs in a run, or 0 if it is not known
	 * @param runs how many runs the winner must survive
	 * @param limitSeconds when a run is cut off that has no leader to keep up with
	 * @param thorough whether to climb past one setback, and to try every kind of peer
	 */
	public record Plan(BiFunction<Subject, Double, Result> trial, Metric metric, List<Integer> sizes, int firstSize,
			int jobs, int runs, double limitSeconds, boolean thorough) {
	}

}
