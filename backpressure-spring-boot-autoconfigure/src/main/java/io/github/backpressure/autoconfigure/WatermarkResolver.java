package io.github.backpressure.autoconfigure;

import io.github.backpressure.internal.Loads;
import io.github.backpressure.internal.pressure.Watermarks;

/** Reads the watermarks as they were written. */
final class WatermarkResolver {

	private static final String HIGH = BackpressureProperties.PREFIX + ".pressure.high-watermark";

	private static final String LOW = BackpressureProperties.PREFIX + ".pressure.low-watermark";

	private WatermarkResolver() {
	}

	static Watermarks resolve(BackpressureConfiguration configuration) {
		BackpressureProperties.Pressure written = configuration.properties().pressure();
		PropertyBinder binder = configuration.binder();
		double high = part(written.highWatermark(), HIGH, binder);
		double low = part(written.lowWatermark(), LOW, binder);
		if (low >= high) {
			throw binder.invalid("must leave the low watermark (%s) below the high one (%s)"
				.formatted(written.lowWatermark(), written.highWatermark()), LOW, HIGH);
		}
		return new Watermarks(high, low);
	}

	private static double part(String text, String key, PropertyBinder binder) {
		try {
			double part = Loads.parse(text);
			if (part <= 1) {
				return part;
			}
		}
		catch (IllegalArgumentException ex) {
			// Reported below, in a watermark's words and not a load's.
		}
		throw binder.invalid("must be from 0 to 1, as in 0.8 or 80%, but is '" + text + "'", key);
	}

}
