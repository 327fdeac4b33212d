package io.github.backpressure.internal.adapter.pressure;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.Hold;
import io.github.backpressure.PressureEvent;
import io.github.backpressure.QueueUsage;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether one queue is under pressure, from the usage that it is shown. Each cause
 * begins at once and ends with hysteresis, so that the answer does not flap.
 */
public final class Pressure {

	/** How long a refusal or a hold still counts after it was last seen. */
	static final Duration RECOVERY = Duration.ofSeconds(5);

	private final String queue;

	private final InstantSource clock;

	private final Watermarks watermarks;

	private final Consumer<PressureEvent> crossings;

	@GuardedBy("this")
	private final RecentCauses causes = new RecentCauses();

	@GuardedBy("this")
	private @Nullable Instant since;

	@GuardedBy("this")
	private boolean nearCapacity;

	@GuardedBy("this")
	private long refused;

	@GuardedBy("this")
	private Instant refusingUntil = Instant.MIN;

	@GuardedBy("this")
	private Instant heldUntil = Instant.MIN;

	@GuardedBy("this")
	private @Nullable Hold lastHold;

	/** Events go to {@code crossings} under the lock, and so in order. */
	Pressure(String queue, InstantSource clock, Watermarks watermarks, Consumer<PressureEvent> crossings) {
		this.queue = queue;
		this.watermarks = watermarks;
		this.crossings = crossings;
		this.clock = clock;
	}

	synchronized Verdict judge(QueueUsage usage) {
		Instant now = this.clock.instant();
		this.nearCapacity = this.watermarks.isHigh(usage) || (this.nearCapacity && !this.watermarks.isLow(usage));
		if (usage.refused() > this.refused) {
			this.refused = usage.refused();
			this.refusingUntil = now.plus(RECOVERY);
		}
		if (usage.heldBy() != null) {
			this.lastHold = usage.heldBy();
			this.heldUntil = now.plus(RECOVERY);
		}
		Verdict verdict = new Verdict(usage, this.nearCapacity, now.isBefore(this.refusingUntil), heldBy(now));
		if (verdict.underPressure() && this.since == null) {
			this.crossings.accept(new PressureEvent.Began(this.queue, usage, verdict.reasons()));
			this.since = now;
		}
		else if (!verdict.underPressure() && this.since != null) {
			this.crossings.accept(new PressureEvent.Ended(this.queue, usage, Duration.between(this.since, now)));
			this.since = null;
		}
		return verdict;
	}

	@GuardedBy("this")
	private @Nullable Cause heldBy(Instant now) {
		if (this.lastHold == null || !now.isBefore(this.heldUntil)) {
			return null;
		}
		// A hold counts at once, before it has been sampled.
		return this.causes.summary(now).stream().findFirst().orElse(Cause.of(this.lastHold, null, null));
	}

	synchronized void sample(Cause cause) {
		this.causes.add(cause, this.clock.instant());
	}

	synchronized List<Cause> causes() {
		return this.causes.summary(this.clock.instant());
	}

	/** Returns whether there is pressure, and has been for the given time. */
	synchronized boolean hasLasted(Duration time) {
		return this.since != null && Duration.between(this.since, this.clock.instant()).compareTo(time) >= 0;
	}

	/**
	 * Why a queue is under pressure, if it is.
	 *
	 * @param usage the usage that was judged
	 * @param nearCapacity whether it passed the high watermark and is not back at the low
	 * @param refusing whether it has lately refused or discarded work
	 * @param heldBy the main cause, if its head has lately been held
	 */
	public record Verdict(QueueUsage usage, boolean nearCapacity, boolean refusing, @Nullable Cause heldBy) {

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
				reasons.add(this.heldBy.phrase());
			}
			return reasons;
		}

	}

}
