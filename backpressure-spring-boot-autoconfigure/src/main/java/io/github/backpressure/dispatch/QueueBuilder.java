package io.github.backpressure.dispatch;

import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import io.github.backpressure.RateStore;
import io.github.backpressure.RefusalFactory;
import io.github.backpressure.RefusedException;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.internal.engine.Dispatcher;
import io.github.backpressure.internal.engine.EntryOwner;
import io.github.backpressure.internal.engine.WorkerThreads;
import io.github.backpressure.internal.gate.Gate;
import org.jspecify.annotations.Nullable;

/**
 * What the builders of executors and channels have in common.
 *
 * @param <B> the type of the builder
 */
public abstract class QueueBuilder<B extends QueueBuilder<B>> {

	private final String name;

	private QueueSettings settings;

	private @Nullable Admission admission;

	private String strategyName = ConstraintStrategies.DEFAULT;

	private ConstraintStrategyFactory strategy = ConstraintStrategies.predictive();

	private @Nullable ThreadFactory threadFactory;

	private @Nullable RateStore rateStore;

	private RefusalFactory refusals = RefusedException::new;

	protected QueueBuilder(String name, QueueSettings defaults) {
		if (name.isBlank()) {
			throw new IllegalArgumentException("A queue's name must not be blank");
		}
		this.name = name;
		this.settings = defaults;
	}

	protected abstract B self();

	/** Sets the capacity, concurrency, overflow policy and other transport settings. */
	public B settings(QueueSettings settings) {
		this.settings = Objects.requireNonNull(settings, "settings");
		return self();
	}

	/** Changes some of the transport settings, and keeps the others. */
	public B transport(Consumer<QueueSettings.Builder> change) {
		QueueSettings.Builder builder = this.settings.toBuilder();
		change.accept(builder);
		return settings(builder.build());
	}

	/** Sets the source of readings and predictions; by default the JVM's shared one. */
	public B admission(Admission admission) {
		this.admission = Objects.requireNonNull(admission, "admission");
		return self();
	}

	/** Sets the strategy of a resource-constraining queue, and its name in snapshots. */
	public B strategy(String name, ConstraintStrategyFactory strategy) {
		this.strategyName = Objects.requireNonNull(name, "name");
		this.strategy = Objects.requireNonNull(strategy, "strategy");
		return self();
	}

	/** Sets the factory of worker threads, in place of the one the settings imply. */
	public B threadFactory(ThreadFactory threadFactory) {
		this.threadFactory = Objects.requireNonNull(threadFactory, "threadFactory");
		return self();
	}

	/** Makes the rate and the per-key rate count across all who use the same store. */
	public B sharedRate(RateStore store) {
		this.rateStore = Objects.requireNonNull(store, "store");
		return self();
	}

	/** Sets the type of exception with which work is refused. */
	public B refusals(RefusalFactory refusals) {
		this.refusals = Objects.requireNonNull(refusals, "refusals");
		return self();
	}

	/**
	 * Builds the engine. It starts no thread before the first submission.
	 * @param owner the channel that fills the queue, or null for an executor
	 */
	protected final Dispatcher newDispatcher(@Nullable EntryOwner owner) {
		Admission admission = this.admission;
		Gate gate = null;
		Runnable onTerminated = () -> {
		};
		if (this.settings.type() == QueueType.RESOURCE_CONSTRAINING) {
			if (admission == null) {
				admission = Admission.shared();
				onTerminated = Admission::releaseShared;
			}
			gate = admission.gate(this.name, this.settings, this.strategyName, this.strategy);
		}
		LongSupplier clock = (admission != null) ? admission::nanoTime : System::nanoTime;
		ThreadFactory threads = (this.threadFactory != null) ? this.threadFactory
				: WorkerThreads.create(this.name, this.settings.virtualThreads());
		return new Dispatcher(this.name, this.settings, gate, threads, this.refusals, clock, this.rateStore, owner,
				onTerminated);
	}

}
