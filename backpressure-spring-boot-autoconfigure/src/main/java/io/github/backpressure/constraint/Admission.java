package io.github.backpressure.constraint;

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
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.ResourceSampler;
import org.jspecify.annotations.Nullable;

/**
 * What the resource-constraining queues of an application share: readings, predictions,
 * and the budget of CPU and heap, which by default spans the JVM.
 */
public final class Admission {

	/** Queues with ever new names must not leak. One that is forgotten works on. */
	static final int MAX_QUEUES = 1024;

	private static final TaskTracker JVM_WIDE = TaskTracker.create();

	private static final Map<TaskTracker, Budget> BUDGETS = Collections.synchronizedMap(new WeakHashMap<>());

	final SharedState shared;

	/** The least recently opened first. */
	@GuardedBy("itself")
	private final Map<String, Kinds> kindsByQueue = new LinkedHashMap<>(16, 0.75f, true);

	private Admission(Builder builder) {
		Machine machine = builder.sampler.machine();
		boolean jvmWide = builder.tracker == null && machine == Machine.system();
		TaskTracker tracker = jvmWide ? JVM_WIDE : Objects.requireNonNullElseGet(builder.tracker, TaskTracker::create);
		this.shared = new SharedState(builder.sampler, builder.predictor, tracker,
				BUDGETS.computeIfAbsent(tracker, (key) -> new Budget(machine)), new ConcurrentSkipListMap<>());
	}

	/**
	 * Returns the JVM's default instance, starting its sampler of the built-in resources.
	 */
	public static Admission shared() {
		Shared.addUsers(1);
		return Shared.INSTANCE;
	}

	/**
	 * Undoes one call of {@link #shared()}. The sampler's thread ends when all are
	 * undone. Executors and channels do this for themselves when they terminate.
	 */
	public static void releaseShared() {
		Shared.addUsers(-1);
	}

	/** Starts an instance on a sampler, which its owner starts and stops. */
	public static Builder builder(ResourceSampler sampler) {
		return new Builder(sampler);
	}

	/** Returns the sampler whose readings are judged. */
	public ResourceSampler sampler() {
		return this.shared.sampler();
	}

	/** Returns the time on the machine's clock. */
	public long nanoTime() {
		return this.shared.nanoTime();
	}

	/**
	 * Makes the gate of a queue. Executors, channels and queues do this for themselves.
	 */
	public Gate gate(String queueName, QueueSettings settings, String strategyName,
			ConstraintStrategyFactory strategy) {
		return new Gate(this.shared, new GatedQueue(queueName, kinds(queueName), this.shared.budget().ledger, settings),
				strategyName, strategy.create(new StrategyContext(this.shared, queueName)));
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

	LearnedState learned() {
		List<LearnedState.Cost> costs = new ArrayList<>();
		synchronized (this.kindsByQueue) {
			synchronized (this.shared.budget()) {
				new TreeMap<>(this.kindsByQueue).forEach((queue, kinds) -> costs.addAll(kinds.costs(queue)));
			}
		}
		return new LearnedState(costs, this.shared.models().values().stream().map(ResourceModel::scaling).toList());
	}

	void restore(LearnedState state) {
		long now = nanoTime();
		for (LearnedState.Cost cost : state.costs()) {
			Kind kind = kinds(cost.queue()).get(cost.kind(), now);
			synchronized (this.shared.budget()) {
				kind.restore(cost, this.shared.machine().currentTimeMillis());
			}
		}
		state.scalings().forEach((scaling) -> this.shared.model(scaling.resource()).restore(scaling));
	}

	/** Builds an {@link Admission}. */
	public static final class Builder {

		private final ResourceSampler sampler;

		private LoadPredictor predictor = LoadPredictor.DECLARED;

		private @Nullable TaskTracker tracker;

		private Builder(ResourceSampler sampler) {
			this.sampler = Objects.requireNonNull(sampler, "sampler");
		}

		/** Replaces the way in which a task's load is predicted. */
		public Builder predictor(LoadPredictor predictor) {
			this.predictor = Objects.requireNonNull(predictor, "predictor");
			return this;
		}

		/**
		 * Replaces the JVM-wide tracker, which gives these queues a budget of their own.
		 */
		public Builder tracker(TaskTracker tracker) {
			this.tracker = Objects.requireNonNull(tracker, "tracker");
			return this;
		}

		public Admission build() {
			return new Admission(this);
		}

	}

	private static final class Shared {

		static final Admission INSTANCE = builder(ResourceSampler.builder().build()).build();

		@GuardedBy("Shared.class")
		private static long users;

		static synchronized void addUsers(int change) {
			users = Math.max(0, users + change);
			if (users > 0) {
				INSTANCE.sampler().start();
			}
			else {
				INSTANCE.sampler().stop();
			}
		}

	}

}
