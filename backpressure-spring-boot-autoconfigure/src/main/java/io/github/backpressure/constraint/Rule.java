package io.github.backpressure.constraint;

/** The names by which the gate's own rules show in {@code heldBy}. */
final class Rule {

	static final String WINDOW = "window";

	static final String HEAP = "heap";

	static final String GROWTH = "growth";

	static final String CPU = "cpu";

	static final String WOKEN_FIRST = "woken-first";

	static final String FAIR_SHARE = "fair-share";

	static final String CONNECTIONS = "connections";

	private Rule() {
	}

}
