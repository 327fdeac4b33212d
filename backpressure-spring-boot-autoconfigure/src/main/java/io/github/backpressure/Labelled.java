package io.github.backpressure;

import java.util.Locale;

/** A constant that appears in configuration, logs, tags and the endpoint. */
public interface Labelled {

	/** Returns the name of the constant. */
	String name();

	/** Returns the constant's spelling outside Java, such as {@code drop-oldest}. */
	default String label() {
		return name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

}
