package io.github.backpressure.actuate;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

import io.github.backpressure.Hold;
import io.github.backpressure.QueueUsage;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether one queue is under pressure, from the usage that it is shown. Each cause
 * sets in at once and lets go late, so that the answer does not flap.
 */
public final class Pressure {

	static final double HIGH_WATERMARK = 0.8;

	static final double LOW_WATERMARK = 0.5;

	/** How long a refusal or a hold still counts after it was last seen. */
	static final Duration RECOVERY = Duration.ofSeconds(5);

	private final InstantSource clock;

	private boolean nearCapacity;

	private long refused;

	private Instant refusingUntil = Instant.MIN;

	private Instant heldUntil = Instant.MIN;

	private @Nullable Hold lastHold;

	Pressure(InstantSource clock) {
		this.clock = clock;
	}

	synchronized Verdict judge(QueueUsage usage) {
		Instant now = this.clock.instant();
		double fill = (double) usage.used() / usage.capacity();
		this.nearCapacity = fill >= HIGH_WATERMARK || (this.nearCapacity && fill > LOW_WATERMARK);
		if (usage.refused() > this.refused) {
			this.refused = usage.refused();
			this.refusingUntil = now.plus(RECOVERY);
		}
		if (usage.heldBy() != null) {
			this.lastHold = usage.heldBy();
			this.heldUntil = now.plus(RECOVERY);
		}
		return new Verdict(usage, this.nearCapacity, now.isBefore(this.refusingUntil),
				now.isBefore(this.heldUntil) ? this.lastHold : null);
	}

	/**
	 * Why a queue is under pressure, if it is.
	 *
	 * @param usage the usage that was judged
	 * @param nearCapacity whether it passed the high watermark and is not back at the low
	 * @param refusing whether it has lately refused or discarded work
	 * @param heldBy what has lately held its head
	 */
	public record Verdict(QueueUsage usage, boolean nearCapacity, boolean refusing, @Nullable Hold heldBy) {

		/** Returns whether any cause applies. */
		public boolean underPressure() {
			return this.nearCapacity || this.refusing || this.heldBy != null;
		}

		/** Returns a phrase for each cause that applies. */
		public List<String> reasons() {
			List<String> reasons = new ArrayList<>();
			if (this.nearCapacity) {
				reasons.add("near capacity");
			}
			if (this.refusing) {
				reasons.add("refusing work");
			}
			if (this.heldBy != null) {
				reasons.add("held by " + this.heldBy.resource());
			}
			return reasons;
		}

	}

}
