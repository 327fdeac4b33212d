package io.github.backpressure.internal.gate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.ResourceSampler;
import org.jspecify.annotations.Nullable;

/** Makes the gates of one admission, and keeps what their queues have learned. */
public final class Gates {

	/** Queues with ever new names must not leak. One that is forgotten works on. */
	static final int MAX_QUEUES = 1024;

	private static final TaskTracker JVM_WIDE = TaskTracker.create();

	private static final Map<TaskTracker, Budget> BUDGETS = Collections.synchronizedMap(new WeakHashMap<>());

	final SharedState shared;

	/** The least recently opened first. */
	@GuardedBy("itself")
	private final Map<String, Kinds> kindsByQueue = new LinkedHashMap<>(16, 0.75f, true);

	/**
	 * Creates an instance.
	 * @param own a tracker that gives these gates a budget of their own, if any
	 */
	public Gates(ResourceSampler sampler, LoadPredictor predictor, @Nullable TaskTracker own) {
		Machine machine = sampler.machine();
		boolean jvmWide = own == null && machine.equals(Machine.system());
		TaskTracker tracker = jvmWide ? JVM_WIDE : Objects.requireNonNullElseGet(own, TaskTracker::create);
		this.shared = new SharedState(sampler, predictor, tracker,
				BUDGETS.computeIfAbsent(tracker, (key) -> new Budget(machine)), new ConcurrentSkipListMap<>());
	}

	public Gate open(String queueName, QueueSettings settings, String strategyName,
			ConstraintStrategyFactory strategy) {
		return new Gate(this.shared, new GatedQueue(queueName, kinds(queueName), this.shared.budget().ledger, settings),
				strategyName, strategy.create(new GateContext(this.shared, queueName)));
	}

	Kinds kinds(String queueName) {
		synchronized (this.kindsByQueue) {
			Kinds kinds = this.kindsByQueue.computeIfAbsent(queueName, (name) -> new Kinds());
			if (this.kindsByQueue.size() > MAX_QUEUES) {
				this.kindsByQueue.remove(this.kindsByQueue.keySet().iterator().next());
			}
			return kinds;
		}
	}

	public LearnedState learned() {
		List<LearnedState.Cost> costs = new ArrayList<>();
		synchronized (this.kindsByQueue) {
			synchronized (this.shared.budget()) {
				new TreeMap<>(this.kindsByQueue).forEach((queue, kinds) -> costs.addAll(kinds.costs(queue)));
			}
		}
		return new LearnedState(costs, this.shared.models().values().stream().map(ResourceModel::scaling).toList());
	}

	public void restore(LearnedState state) {
		long now = this.shared.nanoTime();
		for (LearnedState.Cost cost : state.costs()) {
			Kind kind = kinds(cost.queue()).get(cost.kind(), now);
			synchronized (this.shared.budget()) {
				kind.restore(cost, this.shared.machine().currentTimeMillis());
			}
		}
		state.scalings().forEach((scaling) -> this.shared.model(scaling.resource()).restore(scaling));
	}

}
