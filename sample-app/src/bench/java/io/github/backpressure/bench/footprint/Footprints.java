package io.github.backpressure.bench.footprint;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;

/** The footprint comparisons. */
public final class Footprints {

	private static final Subject ELASTIC = new Subject("ours", 8);

	private static final Subject SPRING = Subject.spring(8);

	private Footprints() {
	}

	public static List<Comparison> all() {
		return List.of(new Footprint("idle", Footprints::idle), new Footprint("bytes", Footprints::bytes),
				new Footprint("start-up", Footprints::startUp), new Footprint("reads", Footprints::reads));
	}

	private static List<Row> idle(Options options) {
		return List.of(new Row("idle", IdleProbe.CPU, measure(options, IdleProbe.class, Subject.OURS, 1),
				Series.constant("the limit", IdleProbe.CPU.name(), 0.2), 1));
	}

	private static List<Row> bytes(Options options) {
		Series ours = measure(options, BytesProbe.class, ELASTIC, 200_000);
		Series spring = measure(options, BytesProbe.class, SPRING, 200_000);
		return List.of(new Row("queued by execute", BytesProbe.EXECUTE, ours, spring, 1),
				new Row("queued by @Async", BytesProbe.ASYNC, ours, spring, 1));
	}

	private static List<Row> startUp(Options options) {
		Metric time = StartUpProbe.TIME;
		List<Row> rows = new ArrayList<>();
		for (int executors : List.of(1, 10, 100)) {
			rows.add(new Row("start-up with " + executors, time,
					measure(options, StartUpProbe.class, Subject.OURS, executors),
					measure(options, StartUpProbe.class, SPRING, executors), Row.NO_TARGET));
		}
		Row one = rows.get(0);
		rows.add(new Row("start-up with 1, allowance", time, one.ours(),
				Series.constant("200 ms more than " + SPRING, time.name(), one.peer().median(time.name()) + 200), 1));
		Series linear = Series.constant("10 x ours with 10", time.name(), 10 * rows.get(1).ours().median(time.name()));
		rows.add(new Row("start-up with 100, growth", time, rows.get(2).ours(), linear, 1));
		return rows;
	}

	/**
	 * The target allows for noise: a read that walked the backlog would miss it by far.
	 */
	private static List<Row> reads(Options options) {
		Series full = measure(options, ReadProbe.class, ELASTIC, 1_000_000);
		Series empty = new Series("ours, none queued", measure(options, ReadProbe.class, ELASTIC, 0).results());
		return List.of(new Row("endpoint, 1,000,000 queued", ReadProbe.ENDPOINT, full, empty, 0.8),
				new Row("scrape, 1,000,000 queued", ReadProbe.SCRAPE, full, empty, 0.8));
	}

	private static Series measure(Options options, Class<?> probe, Subject subject, int count) {
		return Series.repeat(subject, options.runs(),
				() -> Fork.run(options, subject + " with " + count, probe, subject, count));
	}

	private record Footprint(String name, Function<Options, List<Row>> rows) implements Comparison {

		@Override
		public String group() {
			return "footprint";
		}

		@Override
		public List<Row> run(Options options) {
			return this.rows.apply(options);
		}

		/** A footprint has its own subjects, and they all run. */
		@Override
		public List<Lineup> runOnly(List<String> subjects, Options options) {
			run(options);
			return List.of();
		}

	}

}
