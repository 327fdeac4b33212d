package io.github.backpressure.internal.gate;

import java.time.Duration;
import java.util.List;

import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.StrategyContext;
import io.github.backpressure.constraint.TrackedTask;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/** Starts the head when every rule finds room for it beside the work that has started. */
public final class PredictiveStrategy implements BuiltInStrategy {

	private final Budget budget;

	private final ThresholdRule monitored;

	public PredictiveStrategy(StrategyContext context) {
		SharedState shared = ((GateContext) context).shared;
		this.budget = shared.budget();
		this.monitored = new ThresholdRule(shared::model);
	}

	@Override
	public @Nullable Objection judge(TrackedTask view, Conditions conditions) {
		MeteredTask head = ((TaskView) view).task;
		long now = conditions.nanoTime();
		Thresholds thresholds = head.queue.thresholds.updatedTo(conditions.thresholds());
		this.budget.sweepIfDue(now);
		boolean anyMonitored = !thresholds.modelled().isEmpty() || !conditions.readings().overridden().isEmpty();
		Objection objection = anyMonitored ? this.monitored.judge(head, conditions) : null;
		objection = (objection != null) ? objection : this.budget.rules.judge(head, thresholds, List.of(), now);
		long soon = Long.MAX_VALUE;
		if (objection != null && (objection.resource().equals(Readings.CPU) || objection.rule().equals(Rule.GROWTH))
				&& !objection.recheck().equals(Rule.LATER)) {
			// A task that counts as computing may have blocked since.
			soon = this.budget.look(now);
			objection = this.budget.rules.judge(head, thresholds, List.of(), now);
		}
		objection = head.awaited ? objection
				: this.budget.fairness.review(head.queue, objection, this.budget.machine.cores(), now);
		head.heldBy = (objection != null) ? objection.rule() : "";
		// Blocking work ramps up only as fast as each new task is seen to block.
		return (objection == null || soon >= objection.recheck().toNanos()) ? objection
				: new Objection(objection.resource(), objection.rule(), objection.load(), objection.threshold(),
						Duration.ofNanos(Math.max(TaskMeter.INTERVAL / 4, soon)));
	}

}
