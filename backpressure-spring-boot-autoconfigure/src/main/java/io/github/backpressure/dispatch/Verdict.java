package io.github.backpressure.dispatch;

import io.github.backpressure.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a {@link Parcel} after a run.
 *
 * @param outcome how it ends, or null if it keeps its slot and waits for another run
 * @param delayNanos how long it stays out of line before that
 * @param first whether it then goes to the front of the line, and not to the back
 */
public record Verdict(@Nullable Outcome outcome, long delayNanos, boolean first) {

	public static final Verdict COMPLETED = new Verdict(Outcome.COMPLETED, 0, false);

	public static final Verdict FAILED = new Verdict(Outcome.FAILED, 0, false);

	public static final Verdict STALE = new Verdict(Outcome.STALE, 0, false);

}
