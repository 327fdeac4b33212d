package io.github.backpressure.constraint;

import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/** Starts the head when every rule finds room for it beside the work that has started. */
final class PredictiveStrategy implements BuiltInStrategy {

	private static final String WINDOW = "window";

	private final Budget budget;

	private final ThresholdRule monitored;

	private final CpuRule cpu;

	private final EscapeRule escape = new EscapeRule();

	PredictiveStrategy(StrategyContext context) {
		this.budget = context.shared.budget();
		this.monitored = new ThresholdRule(context.shared.models());
		this.cpu = new CpuRule(this.budget.fairness);
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		synchronized (this.budget) {
			Objection objection = judge(head.task, conditions);
			head.task.atOwnLimit = objection != null && isOwnLimit(objection.rule(), head.task.kind);
			return objection;
		}
	}

	/** Returns whether only a kind's own tasks stand in its way, as when they hang. */
	private static boolean isOwnLimit(String rule, Kind kind) {
		return rule.equals(WINDOW) || (rule.equals(HeapRule.GROWTH) && kind.load.overdue > 0);
	}

	private @Nullable Objection judge(MeteredTask head, Conditions conditions) {
		GatedQueue queue = head.queue;
		long now = conditions.nanoTime();
		// Looking at the running tasks teaches, so it is done whichever rule holds.
		LoadForecast forecast = this.budget.forecast(queue, now);
		Thresholds thresholds = queue.thresholds.updatedTo(conditions.thresholds());
		boolean anyMonitored = !thresholds.modelled().isEmpty() || !conditions.readings().overridden().isEmpty();
		Objection objection = anyMonitored ? this.monitored.judge(head, conditions) : null;
		objection = (objection != null) ? objection : judgeWindow(head, forecast.cores(), now);
		if (objection == null) {
			Objection lack = judgeHeap(head, forecast, thresholds.heap(), now);
			lack = (lack != null || head.awaited || Double.isNaN(thresholds.cpu())) ? lack
					: this.cpu.judge(head, forecast, thresholds.cpu(), conditions.readings(), now);
			// With nothing running, min-concurrency is 0, which asks for a full stop.
			if (lack != null && (conditions.running() == 0 || !this.escape.allows(head, lack, forecast, now))) {
				return lack;
			}
		}
		this.budget.fairness.withdraw(queue);
		return objection;
	}

	private @Nullable Objection judgeWindow(MeteredTask head, double cores, long now) {
		Kind kind = head.kind;
		int running = kind.running.get();
		kind.limit.setBaseline(head.queue.baseline());
		// Work that lives on the CPU can always use the cores, whatever noise says.
		int size = Math.max(kind.limit.sizeForStart(head.queue.maxOfAKind(), now),
				kind.isMostlyBlocking() ? 0 : (int) Math.ceil(cores));
		return (running >= size && !head.awaited) ? new Objection(Objection.CONCURRENCY, WINDOW, running, size) : null;
	}

	private @Nullable Objection judgeHeap(MeteredTask head, LoadForecast forecast, double threshold, long now) {
		if (Double.isNaN(threshold)) {
			return null;
		}
		Fairness fairness = this.budget.fairness;
		HeapRule.Shortage shortage = this.budget.heapRule.judgeStart(head, threshold, now);
		if (shortage != null) {
			fairness.claim(head.queue, Readings.HEAP, forecast.ownBytes(), shortage.bytes(), now);
			return new Objection(Readings.HEAP, shortage.rule(), shortage.load(), threshold);
		}
		return !fairness.mustYield(head.queue, Readings.HEAP, forecast.ownBytes(), now) ? null
				: new Objection(Readings.HEAP, "fair-share",
						(forecast.baseBytes() + forecast.reservedBytes()) / forecast.maxHeap(), threshold);
	}

}
