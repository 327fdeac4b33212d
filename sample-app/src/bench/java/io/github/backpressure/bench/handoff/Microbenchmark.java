package io.github.backpressure.bench.handoff;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Steal;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

import org.springframework.util.ReflectionUtils;

/**
 * Compares subjects on one JMH method. Its class has a field {@code subject}, whose
 * {@link Param} lists {@code ours} and then the peers. Each runs in one fork; ours and
 * the peers that reach the table are then repeated. The target is to be level with the
 * best bounded peer. Each method that refines a comparison returns a copy.
 */
final class Microbenchmark implements Comparison {

	/** Shows the limit of what a hand-off can do, and is no candidate for the best. */
	private static final String UNBOUNDED = "forkjoin";

	private final String name;

	private final Class<?> type;

	private final String method;

	private final Map<String, String> parameters = new LinkedHashMap<>();

	private final Map<String, Double> namedTargets = new LinkedHashMap<>();

	private String ours = "ours";

	private List<String> peers;

	private int producers = 1;

	private double target = 1;

	Microbenchmark(String name, Class<?> type, String method) {
		this.name = name;
		this.type = type;
		this.method = method;
		Param subjects = ReflectionUtils.findField(type, "subject").getAnnotation(Param.class);
		this.peers = Stream.of(subjects.value()).skip(1).toList();
	}

	/** Sets the parameter {@code burst}: the operations in one call of the method. */
	Microbenchmark burst(int size) {
		return with("burst", size);
	}

	Microbenchmark with(String parameter, Object value) {
		return copy((copy) -> copy.parameters.put(parameter, value.toString()));
	}

	Microbenchmark producers(int threads) {
		return copy((copy) -> copy.producers = threads);
	}

	Microbenchmark ours(String subject) {
		return copy((copy) -> copy.ours = subject);
	}

	Microbenchmark peers(String... subjects) {
		return copy((copy) -> copy.peers = List.of(subjects));
	}

	/** Adds a ratio to reach against one peer. */
	Microbenchmark target(String peer, double ratio) {
		return copy((copy) -> copy.namedTargets.put(peer, ratio));
	}

	Microbenchmark withoutTarget() {
		return copy((copy) -> copy.target = Row.NO_TARGET);
	}

	private Microbenchmark copy(Consumer<Microbenchmark> change) {
		Microbenchmark copy = new Microbenchmark(this.name, this.type, this.method);
		copy.parameters.putAll(this.parameters);
		copy.namedTargets.putAll(this.namedTargets);
		copy.ours = this.ours;
		copy.peers = this.peers;
		copy.producers = this.producers;
		copy.target = this.target;
		change.accept(copy);
		return copy;
	}

	/** Returns a name such as {@code execute-4x50}, for 4 producers and bursts of 50. */
	@Override
	public String name() {
		return this.parameters.isEmpty() ? this.name
				: this.name + "-" + this.producers + "x" + String.join("-", this.parameters.values());
	}

	@Override
	public String group() {
		return "hand-off";
	}

	@Override
	public boolean isCalled(String name) {
		return this.name.equals(name) || Comparison.super.isCalled(name);
	}

	@Override
	public List<Lineup> runOnly(List<String> subjects, Options options) {
		List<Series> runs = Lineup.interleave(subjects, options.runs(),
				(subject) -> fork(subject.equals("ours") ? this.ours : subject, options));
		return List.of(new Lineup(name(), List.of(metric(runs.get(0))), runs));
	}

	@Override
	public List<Row> run(Options options) {
		Series ours = repeat(new Series(this.ours, List.of()), options);
		Metric metric = metric(ours);
		List<Series> ranked = this.peers.stream()
			.limit(options.quick() ? 1 : this.peers.size())
			.map((peer) -> Series.repeat(peer, 1, () -> fork(peer, options)))
			.collect(Collectors.toCollection(ArrayList::new));
		settleTheLead(ranked, metric, options);
		List<Row> rows = new ArrayList<>();
		boolean best = true;
		for (Series peer : ranked) {
			Double named = this.namedTargets.get(peer.label());
			if (peer.label().equals(UNBOUNDED)) {
				rows.add(new Row(name() + ", unbounded", metric, ours, peer, Row.NO_TARGET));
			}
			else if (best || named != null) {
				rows.add(new Row(best ? name() : name() + ", " + peer.label(), metric, ours, repeat(peer, options),
						(named != null) ? named : this.target));
				best = false;
			}
		}
		rows.sort(Comparator.comparing(Row::workload));
		return rows;
	}

	private static Metric metric(Series runs) {
		String unit = runs.results().get(0).metrics().keySet().iterator().next();
		// JMH's units are ops/time for a rate, and time/op for a cost.
		return new Metric(unit, unit.startsWith("ops/"));
	}

	/**
	 * Repeats the leader until one stays ahead, since a first run may have been lucky.
	 */
	private void settleTheLead(List<Series> peers, Metric metric, Options options) {
		while (true) {
			peers.sort(metric.bestFirst());
			Series leader = peers.stream().filter((peer) -> !peer.label().equals(UNBOUNDED)).findFirst().orElseThrow();
			if (leader.results().size() >= options.runs()) {
				return;
			}
			peers.set(peers.indexOf(leader), repeat(leader, options));
		}
	}

	private Series repeat(Series series, Options options) {
		return series.extendTo(options.runs(), () -> fork(series.label(), options));
	}

	private Result fork(String subject, Options options) {
		ChainedOptionsBuilder jmh = new OptionsBuilder().include(this.type.getName() + "." + this.method + "$")
			.param("subject", subject)
			.operationsPerInvocation(Integer.parseInt(this.parameters.getOrDefault("burst", "1")))
			.threads(this.producers)
			.forks(1)
			.jvm(options.java())
			// Peers are never shut down, and their threads must not delay the fork's end.
			.jvmArgs(options.jvmFlags().toArray(String[]::new))
			.jvmArgsAppend("-Djmh.shutdownTimeout=0")
			.warmupIterations(3)
			.warmupTime(TimeValue.milliseconds((long) (500 * options.scale())))
			.measurementIterations(2)
			.measurementTime(TimeValue.milliseconds((long) (400 * options.scale())))
			.shouldFailOnError(true)
			.verbosity(options.trace() ? VerboseMode.NORMAL : VerboseMode.SILENT);
		this.parameters.forEach(jmh::param);
		return Steal.undisturbed(subject, () -> run(new Runner(jmh.build()), subject));
	}

	private Result run(Runner runner, String subject) {
		try {
			var primary = runner.runSingle().getPrimaryResult();
			return Result.of(Map.of(primary.getScoreUnit(), primary.getStatistics().getPercentile(50)));
		}
		catch (RunnerException ex) {
			throw new IllegalStateException(name() + " failed on " + subject, ex);
		}
	}

}
