package io.github.backpressure.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategy;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.constraint.TrackedTask;
import io.github.backpressure.internal.support.SelfGuarding;
import io.github.backpressure.resource.ResourceSampler;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;

/**
 * The application's strategies, load predictor and task tracker. Work that is submitted
 * during start-up, before they are connected, is judged by the default ones.
 */
record PlugIns(ListableBeanFactory beanFactory, LateBeans lateBeans) {

	Admission admission(ResourceSampler sampler) {
		Admission.Builder builder = Admission.builder(sampler);
		if (namesOf(LoadPredictor.class).length > 0) {
			Supplier<LoadPredictor> predictor = late(LoadPredictor.class, LoadPredictor.DECLARED);
			builder.predictor((task, learned) -> predictor.get().predict(task, learned));
		}
		if (namesOf(TaskTracker.class).length > 0) {
			TaskTracker early = TaskTracker.create();
			builder.tracker(new LateTracker(early, late(TaskTracker.class, early)));
		}
		return builder.build();
	}

	/** Returns the strategies by name, in any case. A bean wins over a built-in one. */
	Map<String, ConstraintStrategyFactory> strategies() {
		Map<String, ConstraintStrategyFactory> strategies = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
		strategies.putAll(ConstraintStrategies.builtIn());
		for (String name : namesOf(ConstraintStrategy.class)) {
			strategies.put(name, late((context) -> this.beanFactory.getBean(name, ConstraintStrategy.class)));
		}
		for (String name : namesOf(ConstraintStrategyFactory.class)) {
			strategies.put(name,
					late((context) -> this.beanFactory.getBean(name, ConstraintStrategyFactory.class).create(context)));
		}
		return strategies;
	}

	private ConstraintStrategyFactory late(ConstraintStrategyFactory factory) {
		return (context) -> new LateStrategy(
				this.lateBeans.of(ConstraintStrategies.allOf(ConstraintStrategies.predictive()).create(context),
						() -> ConstraintStrategies.allOf(factory).create(context)));
	}

	private <T> Supplier<T> late(Class<T> type, T meanwhile) {
		return this.lateBeans.of(meanwhile, () -> this.beanFactory.getBean(type));
	}

	private String[] namesOf(Class<?> type) {
		return this.beanFactory.getBeanNamesForType(type, true, false);
	}

	/** Each of its targets comes from {@code allOf}, which guards it. */
	private record LateStrategy(Supplier<ConstraintStrategy> current) implements ConstraintStrategy, SelfGuarding {

		@Override
		public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
			return this.current.get().judge(head, conditions);
		}

	}

	/** A task stays with the tracker that it started in. */
	private record LateTracker(TaskTracker early, Supplier<TaskTracker> current) implements TaskTracker {

		@Override
		public void add(TrackedTask task) {
			this.current.get().add(task);
		}

		@Override
		public void remove(TrackedTask task) {
			(this.early.running().contains(task) ? this.early : this.current.get()).remove(task);
		}

		@Override
		public List<TrackedTask> running() {
			List<TrackedTask> earlier = this.early.running();
			List<TrackedTask> running = this.current.get().running();
			return earlier.isEmpty() ? running : Stream.concat(earlier.stream(), running.stream()).distinct().toList();
		}

	}

}
