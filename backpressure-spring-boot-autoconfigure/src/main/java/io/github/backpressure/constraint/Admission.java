package io.github.backpressure.constraint;

import java.util.Objects;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Gates;
import io.github.backpressure.resource.ResourceSampler;
import org.jspecify.annotations.Nullable;

/**
 * What the resource-constraining queues of an application share: readings, predictions,
 * and the budget of CPU and heap, which by default spans the JVM.
 */
public final class Admission {

	final Gates gates;

	private final ResourceSampler sampler;

	private Admission(Builder builder) {
		this.gates = new Gates(builder.sampler, builder.predictor, builder.tracker);
		this.sampler = builder.sampler;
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
		return this.sampler;
	}

	/** Returns the time on the machine's clock. */
	public long nanoTime() {
		return this.sampler.machine().nanoTime();
	}

	/**
	 * Makes the gate of a queue. Executors, channels and queues do this for themselves.
	 */
	public Gate gate(String queueName, QueueSettings settings, String strategyName,
			ConstraintStrategyFactory strategy) {
		return this.gates.open(queueName, settings, strategyName, strategy);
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
