package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.backpressure.internal.support.Loads;

/** The result of a {@link Replay}, beside what was recorded. */
public final class ReplayReport {

	private static final String NONE = "-";

	private final String queue;

	private final Figures recorded;

	private final Figures replayed;

	private final List<String> notes;

	private final Plot plot;

	ReplayReport(String queue, Figures recorded, Figures replayed, List<String> notes, Plot plot) {
		this.queue = queue;
		this.recorded = recorded;
		this.replayed = replayed;
		this.notes = notes;
		this.plot = plot;
	}

	/** Returns how the queue really fared. */
	public Figures recorded() {
		return this.recorded;
	}

	/** Returns how it fared in the replay. */
	public Figures replayed() {
		return this.replayed;
	}

	/** Returns what limits the worth of these figures, in sentences. */
	public List<String> notes() {
		return this.notes;
	}

	/** Returns an SVG image of predicted against measured load. */
	public String toSvg() {
		return this.plot.toSvg();
	}

	/** Returns the figures as a table, and the notes. */
	@Override
	public String toString() {
		List<String> lines = new ArrayList<>();
		lines.add(line("queue " + this.queue, "recorded", "replayed"));
		lines.add(row("strategy", Figures::strategy));
		lines.add(row("tasks", (figures) -> Integer.toString(figures.tasks())));
		lines.add(row("duration", (figures) -> Text.time(figures.duration())));
		lines.add(row("throughput", (figures) -> Text.format("%.1f/s", figures.throughput())));
		lines.add(row("mean wait", (figures) -> Text.time(figures.meanWait())));
		lines.add(row("p99 wait", (figures) -> Text.time(figures.p99Wait())));
		Set<String> resources = new TreeSet<>(this.recorded.thresholds().keySet());
		resources.addAll(this.replayed.thresholds().keySet());
		for (String resource : resources) {
			lines.add(row(resource + " threshold",
					(figures) -> Optional.ofNullable(figures.thresholds().get(resource))
						.map(Text::percent)
						.orElse(NONE)));
			lines.add(row(resource + " over threshold",
					(figures) -> Optional.ofNullable(figures.timeOverThreshold().get(resource))
						.map(Text::time)
						.orElse(NONE)));
		}
		this.notes.forEach((note) -> lines.add("Note: " + note));
		return lines.stream().map(Loads::oneLine).collect(Collectors.joining(System.lineSeparator()));
	}

	private String row(String label, Function<Figures, String> value) {
		return line(label, value.apply(this.recorded), value.apply(this.replayed));
	}

	private static String line(String label, String recorded, String replayed) {
		return Text.format("%-30s %14s %14s", label, recorded, replayed);
	}

}
