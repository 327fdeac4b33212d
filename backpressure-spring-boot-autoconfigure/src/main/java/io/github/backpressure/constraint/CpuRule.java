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

	@Nullable Objection judge(MeteredTask head, LoadForecast forecast, double threshold, Readings readings, long now) {
		// The head's first core is not counted, or nothing would fit a small quota.
		double extra = head.stated.statesCores() ? Math.max(0, head.stated.cores() - 1) : 0;
		double lacks = forecast.busyCores() + Math.min(extra, forecast.cores() * threshold / 2)
				- threshold * forecast.cores();
		// Declared cores are a promise to keep, whatever the readings show.
		if (!head.stated.statesCores()) {
			lacks -= this.correction.extraCores(readings, threshold, forecast.cores(), now);
		}
		double load = forecast.busyCores() / forecast.cores();
		// The queue's guaranteed core may as well serve many tasks that mostly wait.
		boolean guaranteed = head.queue.settings.minConcurrency() > 0 && !head.stated.statesCores()
				&& forecast.ownCores() < Math.min(1, forecast.cores()) / 2;
		if (head.kind.pausedForCore > 0) {
			return new Objection(Readings.CPU, "woken-first", load, threshold);
		}
		if (guaranteed) {
			return null;
		}
		if (lacks >= 0) {
			this.correction.held(now);
			this.fairness.claim(head.queue, Readings.CPU, forecast.ownCores(), lacks, now);
			return new Objection(Readings.CPU, "cpu", load, threshold, recheck(forecast));
		}
		if (this.fairness.mustYield(head.queue, Readings.CPU, forecast.ownCores(), now)) {
			return new Objection(Readings.CPU, "fair-share", load, threshold);
		}
		return null;
	}

	/** Blocking work ramps up only as fast as each new task is seen to block. */
	private static Duration recheck(LoadForecast forecast) {
		long soon = forecast.blockingSoonNanos();
		return (soon < 0) ? Objection.SOON
				: Duration.ofNanos(Math.min(Objection.SOON.toNanos(), Math.max(FIRST_LOOK, soon)));
	}

}
