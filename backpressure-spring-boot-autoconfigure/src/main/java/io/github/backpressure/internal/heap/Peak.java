package io.github.backpressure.internal.heap;

import java.time.Duration;

/**
 * The largest of the values of the last 6 to 12 hours of use. Its times are those of the
 * wall clock, so it ages across restarts.
 *
 * @param value the largest of this period and the one before
 * @param recent the largest of this period
 * @param sinceMillis when this period began, or 0 if it has not yet
 */
public record Peak(double value, double recent, long sinceMillis) {

	static final Peak NONE = new Peak(0, 0, 0);

	/** Long enough to span the quiet hours between two busy periods of a day. */
	private static final Duration PERIOD = Duration.ofHours(6);

	Peak with(double sample, long millis) {
		if (this.sinceMillis == 0 || millis - this.sinceMillis > PERIOD.toMillis()) {
			boolean first = this.sinceMillis == 0;
			return new Peak(Math.max(this.recent, sample), first ? Math.max(this.recent, sample) : sample, millis);
		}
		return (sample > this.recent) ? new Peak(Math.max(this.value, sample), sample, this.sinceMillis) : this;
	}

}
