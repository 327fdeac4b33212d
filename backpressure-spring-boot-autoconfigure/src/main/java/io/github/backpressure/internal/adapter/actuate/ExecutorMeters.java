package io.github.backpressure.internal.adapter.actuate;

import java.util.function.ToDoubleFunction;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.BaseUnits;

/**
 * The meters that Boot gives a {@code ThreadPoolTaskExecutor}, with the same names, tag
 * and units, so that existing dashboards keep working.
 *
 * @param name the name of the executor
 * @param snapshot its state, which Micrometer refers to weakly
 * @param registry where the meters go
 */
record ExecutorMeters(String name, SharedSnapshot snapshot, MeterRegistry registry) {

	void register() {
		FunctionCounter
			.builder("executor.completed", this.snapshot,
					SharedSnapshot.reader(
							(s) -> s.count(Outcome.COMPLETED) + s.count(Outcome.FAILED) + s.count(Outcome.TIMED_OUT)))
			.description("Tasks that have run to their end")
			.baseUnit(BaseUnits.TASKS)
			.tag("name", this.name)
			.register(this.registry);
		gauge("active", "Threads that are running a task", BaseUnits.THREADS, QueueSnapshot::running);
		gauge("queued", "Tasks that wait to run", BaseUnits.TASKS, QueueSnapshot::queued);
		gauge("queue.remaining", "Further tasks that there is room for", BaseUnits.TASKS,
				(s) -> Math.max(0, s.settings().capacity() - s.queued() - s.running()));
		gauge("pool.size", "Threads that are alive", BaseUnits.THREADS, QueueSnapshot::threads);
		gauge("pool.core", "Threads that start before tasks queue", BaseUnits.THREADS,
				(s) -> s.settings().maxConcurrency());
		gauge("pool.max", "The most threads that run tasks", BaseUnits.THREADS, (s) -> s.settings().maxConcurrency());
	}

	private void gauge(String meter, String description, String unit, ToDoubleFunction<QueueSnapshot> value) {
		Gauge.builder("executor." + meter, this.snapshot, SharedSnapshot.reader(value))
			.description(description)
			.baseUnit(unit)
			.tag("name", this.name)
			.register(this.registry);
	}

}
