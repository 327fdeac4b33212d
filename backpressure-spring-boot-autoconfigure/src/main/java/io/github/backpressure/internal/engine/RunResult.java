package io.github.backpressure.internal.engine;

import io.github.backpressure.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a {@link ChannelEntry} after a run.
 *
 * @param outcome how it ends, or null if it keeps its slot and waits for another run
 * @param delayNanos how long it stays aside before that
 * @param first whether it then goes to the front of the backlog, and not to the back
 */
public record RunResult(@Nullable Outcome outcome, long delayNanos, boolean first) {

	public static final RunResult COMPLETED = new RunResult(Outcome.COMPLETED, 0, false);

	public static final RunResult FAILED = new RunResult(Outcome.FAILED, 0, false);

	public static final RunResult STALE = new RunResult(Outcome.STALE, 0, false);

}
