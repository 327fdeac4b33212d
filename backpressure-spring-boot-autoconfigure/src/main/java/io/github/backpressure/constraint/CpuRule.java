package io.github.backpressure.constraint;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/** Holds the head while running tasks and foreign load are expected to fill the CPU. */
final class CpuRule {

	private static final long FIRST_LOOK = TimeUnit.MICROSECONDS.toNanos(100);

	private final Fairness fairness;

	private final CpuCorrection correction = new CpuCorrection();

	CpuRule(Fairness fairness) {
		this.fairness = fairness;
	}

	@Nullable Objection judge(TrackedTask head, Outlook outlook, double threshold, Readings readings, long now) {
		// The head's first core is not counted: with it, nothing would fit on a small
		// quota.
		double extra = head.stated().statesCores() ? Math.max(0, head.stated().cores() - 1) : 0;
		double lacks = outlook.busyCores() + Math.min(extra, outlook.cores() * threshold / 2)
				- threshold * outlook.cores();
		// Declared cores are a promise to keep, whatever the readings show.
		if (!head.stated().statesCores()) {
			lacks -= this.correction.extraCores(readings, threshold, outlook.cores(), now);
		}
		double load = outlook.busyCores() / outlook.cores();
		if (lacks >= 0) {
			this.correction.held(now);
			this.fairness.claim(head.gate, Readings.CPU, outlook.ownCores(), lacks, now);
			return new Objection(Readings.CPU, "cpu", load, threshold, recheck(outlook));
		}
		if (this.fairness.mustYield(head.gate, Readings.CPU, outlook.ownCores(), now)) {
			return new Objection(Readings.CPU, "fair-share", load, threshold);
		}
		return null;
	}

	/** Blocking work ramps up only as fast as each new task is seen to block. */
	private static Duration recheck(Outlook outlook) {
		long soon = outlook.blockingSoonNanos();
		return (soon < 0) ? Objection.SOON
				: Duration.ofNanos(Math.min(Objection.SOON.toNanos(), Math.max(FIRST_LOOK, soon)));
	}

}
