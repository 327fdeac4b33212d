package io.github.backpressure.replay;

import java.time.Duration;
import java.util.Locale;

import io.github.backpressure.internal.support.Loads;

/** Writes figures and names for a report, alike in every locale. */
final class Text {

	private Text() {
	}

	@SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
	static String format(String format, Object... arguments) {
		return String.format(Locale.ROOT, format, arguments);
	}

	static String percent(double load) {
		return format("%.1f", 100 * load).replace(".0", "") + "%";
	}

	static String time(Duration time) {
		double millis = time.toNanos() / 1e6;
		return (millis < 1000) ? format("%.1f ms", millis) : format("%.2f s", millis / 1000);
	}

	/** Escapes the content of an element. */
	static String xml(String text) {
		return Loads.oneLine(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
	}

}
