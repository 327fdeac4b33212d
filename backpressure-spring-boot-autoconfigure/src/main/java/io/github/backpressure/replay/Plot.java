package io.github.backpressure.replay;

import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Draws a row for each resource, with the recording on the left and the replay on the
 * right, both to one scale.
 */
record Plot(String queue, History recorded, String recordedStrategy, History replayed, String replayedStrategy,
		long origin, double seconds) {

	private static final int WIDTH = 440;

	private static final int HEIGHT = 160;

	private static final int MARGIN = 60;

	private static final int TOP = 84;

	private static final int ROW = HEIGHT + 64;

	/** A queue without work has no readings, and a line must not invent them. */
	private static final long GAP_NANOS = 2_000_000_000L;

	private static final String STYLE = """
			text { font: 12px sans-serif; fill: #333 }
			.title { font-size: 15px; font-weight: bold }
			.panel { font-weight: bold }
			.load { text-anchor: end }
			.time { text-anchor: middle }
			path { fill: none; stroke-linecap: round; stroke-linejoin: round }
			.grid { stroke: #e2e2e2 }
			.measured { stroke: #0072b2; stroke-width: 2 }
			.predicted { stroke: #e69f00; stroke-width: 1.3 }
			.threshold { stroke: #444; stroke-dasharray: 5 4 }
			""";

	Plot(String queue, History recorded, String recordedStrategy, History replayed, String replayedStrategy) {
		this(queue, recorded, recordedStrategy, replayed, replayedStrategy, recorded.firstSubmission(),
				Math.max(0.001, (Math.max(recorded.lastEnd(), replayed.lastEnd()) - recorded.firstSubmission()) / 1e9));
	}

	String toSvg() {
		Set<String> resources = new TreeSet<>(this.recorded.readings.keySet());
		resources.addAll(this.replayed.readings.keySet());
		StringBuilder svg = new StringBuilder(Text.format("""
				<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d">
				<title>Predicted and measured load</title>
				<style>%3$s</style>
				<rect width="100%%" height="100%%" fill="#fff"/>
				""", 2 * (MARGIN + WIDTH) + MARGIN / 2, TOP + resources.size() * ROW - 28, STYLE));
		svg.append(text("title", MARGIN, 24, "Load of queue " + this.queue));
		int x = MARGIN;
		for (String line : new String[] { "measured", "predicted", "threshold" }) {
			svg.append(path(line, "M" + x + " 42h24")).append(text("key", x + 30, 46, line));
			x += 110;
		}
		int y = TOP;
		for (String resource : resources) {
			Collection<Reading> left = this.recorded.readingsOf(resource).values();
			Collection<Reading> right = this.replayed.readingsOf(resource).values();
			double top = top(Stream.concat(left.stream(), right.stream()));
			svg.append(panel(MARGIN, y, resource + ", recorded (" + this.recordedStrategy + ")", left, top));
			svg.append(
					panel(2 * MARGIN + WIDTH, y, resource + ", replayed (" + this.replayedStrategy + ")", right, top));
			y += ROW;
		}
		return svg.append("</svg>\n").toString();
	}

	/** A prediction can be far over full; past twice that, it is drawn at the edge. */
	private static double top(Stream<Reading> readings) {
		return readings.anyMatch((reading) -> reading.measured() > 1.05 || reading.predicted() > 1.05) ? 2 : 1;
	}

	private String panel(int x, int y, String title, Collection<Reading> readings, double top) {
		StringBuilder svg = new StringBuilder(Text.format("<g transform=\"translate(%d %d)\">\n", x, y));
		svg.append(text("panel", 0, -10, readings.isEmpty() ? title + ": no readings" : title));
		for (int i = 0; i <= 4; i++) {
			int level = HEIGHT - i * HEIGHT / 4;
			svg.append(path("grid", "M0 " + level + "h" + WIDTH));
			svg.append(text("load", -6, level + 4, Text.percent(i * top / 4)));
		}
		double step = tickSeconds();
		for (int i = 0; i * step <= this.seconds; i++) {
			String label = Text.format("%." + Math.max(0, (int) -Math.floor(Math.log10(step))) + "f s", i * step);
			svg.append(text("time", (int) (i * step / this.seconds * WIDTH), HEIGHT + 16, label));
		}
		svg.append(path("threshold", line(readings, Reading::threshold, top)));
		svg.append(path("predicted", line(readings, Reading::predicted, top)));
		svg.append(path("measured", line(readings, Reading::measured, top)));
		return svg.append("</g>\n").toString();
	}

	private double tickSeconds() {
		double power = Math.pow(10, Math.floor(Math.log10(this.seconds / 3)));
		double ticks = this.seconds / power;
		return power * ((ticks > 15) ? 5 : (ticks > 7) ? 2 : 1);
	}

	/** Draws the highest reading in each column of pixels, which bounds the file. */
	private String line(Collection<Reading> readings, ToDoubleFunction<Reading> load, double top) {
		double[] highest = new double[WIDTH + 1];
		char[] command = new char[WIDTH + 1];
		long lastAt = Long.MIN_VALUE;
		for (Reading reading : readings) {
			long column = Math.round((reading.at() - this.origin) / 1e9 / this.seconds * WIDTH);
			double value = load.applyAsDouble(reading);
			if (column >= 0 && column <= WIDTH && !Double.isNaN(value)) {
				int x = (int) column;
				highest[x] = Math.max(highest[x], Math.min(top, value));
				if (command[x] == 0) {
					command[x] = (reading.at() > lastAt + GAP_NANOS) ? 'M' : 'L';
				}
				lastAt = reading.at();
			}
		}
		StringBuilder data = new StringBuilder();
		for (int x = 0; x <= WIDTH; x++) {
			if (command[x] != 0) {
				// The empty stroke after a move shows a lone reading as a dot.
				data.append(Text.format("%c%d %.1f%s", command[x], x, HEIGHT * (1 - highest[x] / top),
						(command[x] == 'M') ? "h0" : ""));
			}
		}
		return data.toString();
	}

	private static String path(String style, String data) {
		return "<path class=\"" + style + "\" d=\"" + data + "\"/>\n";
	}

	private static String text(String style, int x, int y, String text) {
		return "<text class=\"" + style + "\" x=\"" + x + "\" y=\"" + y + "\">" + Text.xml(text) + "</text>\n";
	}

}
