package io.github.backpressure.constraint;

import java.util.Map;

import org.jspecify.annotations.Nullable;

/** Starts the head when every rule finds room for it beside the work that has started. */
final class PredictiveStrategy implements BuiltInStrategy {

	private final Budget budget;

	private final ThresholdRule monitored;

	private final CpuRule cpu;

	private final HeapRule heap;

	private final EscapeRule escape = new EscapeRule();

	private Thresholds thresholds = Thresholds.of(Map.of());

	PredictiveStrategy(StrategyContext context) {
		this.budget = context.admission.budget;
		this.monitored = new ThresholdRule(context.admission);
		this.cpu = new CpuRule(this.budget.fairness);
		this.heap = new HeapRule(this.budget);
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		long now = conditions.nanoTime();
		// Looking at the running tasks teaches, so it is done whichever rule holds.
		Outlook outlook = this.budget.outlook(head.gate, now);
		this.thresholds = this.thresholds.updatedTo(conditions.thresholds());
		boolean anyMonitored = !this.thresholds.modelled().isEmpty() || !conditions.readings().overridden().isEmpty();
		Objection objection = anyMonitored ? this.monitored.judge(head, conditions) : null;
		if (objection == null) {
			objection = WindowRule.judge(head, outlook.cores(), conditions.maxConcurrency(), now);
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
		double heap = this.thresholds.heap();
		double cpu = this.thresholds.cpu();
		long now = conditions.nanoTime();
		Objection objection = Double.isNaN(heap) ? null : this.heap.judge(head, outlook, heap, now);
		return (objection != null || Double.isNaN(cpu)) ? objection
				: this.cpu.judge(head, outlook, cpu, conditions.readings(), now);
	}

}
