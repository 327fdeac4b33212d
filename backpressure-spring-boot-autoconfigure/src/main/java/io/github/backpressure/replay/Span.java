package io.github.backpressure.replay;

/**
 * A task's times, in nanoseconds.
 *
 * @param submittedAt when it was submitted
 * @param startedAt when it started
 * @param endedAt when it ended
 */
record Span(long submittedAt, long startedAt, long endedAt) {

	long waitNanos() {
		return this.startedAt - this.submittedAt;
	}

	long runNanos() {
		return this.endedAt - this.startedAt;
	}

}
