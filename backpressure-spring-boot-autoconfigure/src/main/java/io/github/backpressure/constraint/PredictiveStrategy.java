package io.github.backpressure.constraint;

import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/** Starts the head when every rule finds room for it beside the work that has started. */
final class PredictiveStrategy implements BuiltInStrategy {

	private final Budget budget;

	private final ThresholdRule thresholds;

	private final CpuRule cpu;

	private final HeapRule heap;

	private final EscapeRule escape = new EscapeRule();

	PredictiveStrategy(StrategyContext context) {
		this.budget = context.admission.budget;
		this.thresholds = new ThresholdRule(context.admission);
		this.cpu = new CpuRule(this.budget.fairness);
		this.heap = new HeapRule(this.budget.fairness);
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		long now = conditions.nanoTime();
		// Looking at the running tasks teaches, so it is done whichever rule holds.
		Outlook outlook = this.budget.outlook(head.gate, now);
		Objection objection = this.thresholds.judge(head, conditions);
		if (objection == null) {
			objection = WindowRule.judge(head, outlook.cores(), now);
		}
		if (objection == null) {
			Objection lackOfRoom = judgeRoom(head, outlook, conditions);
			// With nothing running, min-concurrency is 0, which asks for a full stop.
			if (lackOfRoom != null
					&& (conditions.running() == 0 || !this.escape.allows(head, outlook, head.gate.starts(), now))) {
				return lackOfRoom;
			}
		}
		this.budget.fairness.withdraw(head.gate);
		return objection;
	}

	private @Nullable Objection judgeRoom(TrackedTask head, Outlook outlook, Conditions conditions) {
		Double heapThreshold = conditions.thresholds().get(Readings.HEAP);
		Double cpuThreshold = conditions.thresholds().get(Readings.CPU);
		long now = conditions.nanoTime();
		Objection objection = (heapThreshold != null) ? this.heap.judge(head, outlook, heapThreshold, now) : null;
		return (objection == null && cpuThreshold != null)
				? this.cpu.judge(head, outlook, cpuThreshold, conditions.readings(), now) : objection;
	}

}
