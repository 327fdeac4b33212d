package io.github.backpressure.internal.gate;

import java.time.Duration;

/** The names by which the gate's own rules show in {@code heldBy}. */
final class Rule {

	static final String WINDOW = "window";

	static final String HEAP = "heap";

	static final String GROWTH = "growth";

	static final String CPU = "cpu";

	static final String WOKEN_FIRST = "woken-first";

	static final String FAIR_SHARE = "fair-share";

	static final String CONNECTIONS = "connections";

	static final String PROCESS_LIMIT = "process-limit";

	/** A resource of that rule. */
	static final String DIRECT_MEMORY = "direct-memory";

	/** The recheck for what changes only when a task ends, or with a new sample. */
	static final Duration LATER = Duration.ofMillis(25);

	private Rule() {
	}

}
