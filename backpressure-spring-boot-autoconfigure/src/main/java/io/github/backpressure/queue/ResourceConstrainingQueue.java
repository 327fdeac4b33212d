package io.github.backpressure.queue;

import java.lang.ref.WeakReference;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.Hold;
import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.constraint.LoadAware;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.resource.ResourceSampler;
import org.jspecify.annotations.Nullable;

/**
 * A {@link BlockingQueue} that hands out the head of another only when the machine has
 * room for it. Order and capacity are the delegate's. An item's load is learned by its
 * class, unless it is {@link LoadAware}.
 * <p>
 * {@code take}, {@code poll}, {@code remove()} and {@code drainTo} respect the gate, so
 * {@code poll} can return null from a queue that is not empty. All other methods see, and
 * can remove, every item.
 * <p>
 * An item counts as running on the thread that took it until that thread asks for the
 * next, calls {@link #finish()} or ends. For a thread pool, use
 * {@link ResourceConstrainingThreadPool}.
 *
 * @param <T> the type of the items
 */
public final class ResourceConstrainingQueue<T> extends AbstractQueue<T> implements BlockingQueue<T> {

	final GatedHead<T> head;

	private final BlockingQueue<T> delegate;

	private final Gate gate;

	private final ResourceSampler sampler;

	private ResourceConstrainingQueue(Builder builder, BlockingQueue<T> delegate) {
		// A new admission shares the JVM's budget, and is collected with the queue.
		Admission admission = (builder.admission != null) ? builder.admission
				: Admission.builder(Admission.shared().sampler()).build();
		String name = (builder.name != null) ? builder.name : "queue-" + Builder.UNNAMED.incrementAndGet();
		this.sampler = admission.sampler();
		this.delegate = delegate;
		this.gate = admission.gate(name, monitored(builder.settings.build()), builder.strategyName, builder.strategy);

		this.head = new GatedHead<>(name, delegate, this.gate);
		this.sampler.addListener(new SampleListener(this.sampler, new WeakReference<>(this.head), this.head.permits));
	}

	/** Returns an unbounded FIFO queue that keeps CPU under 0.9 and heap under 0.8. */
	public static <T> ResourceConstrainingQueue<T> create() {
		return builder().build();
	}

	/** Returns a builder that starts from the defaults of {@link #create()}. */
	public static Builder builder() {
		return new Builder();
	}

	@Override
	public boolean offer(T item) {
		return signalIf(this.delegate.offer(item), item);
	}

	@Override
	public boolean offer(T item, long timeout, TimeUnit unit) throws InterruptedException {
		return signalIf(this.delegate.offer(item, timeout, unit), item);
	}

	@Override
	public void put(T item) throws InterruptedException {
		this.delegate.put(item);
		this.head.onInsertion(item);
	}

	private boolean signalIf(boolean inserted, T item) {
		if (inserted) {
			this.head.onInsertion(item);
		}
		return inserted;
	}

	@Override
	public T take() throws InterruptedException {
		return Objects.requireNonNull(this.head.poll(ConsumerSignal.FOREVER));
	}

	@Override
	public @Nullable T poll(long timeout, TimeUnit unit) throws InterruptedException {
		return this.head.poll(unit.toNanos(timeout));
	}

	@Override
	public @Nullable T poll() {
		return this.head.poll();
	}

	@Override
	public int drainTo(Collection<? super T> target) {
		return drainTo(target, Integer.MAX_VALUE);
	}

	/**
	 * Moves items until the gate holds one. They do not count as running, since the
	 * caller may be about to discard them. An item that it took before goes on counting.
	 */
	@Override
	@SuppressWarnings("ReferenceEquality")
	public int drainTo(Collection<? super T> target, int maxItems) {
		if (Objects.requireNonNull(target, "target") == this || target == this.delegate) {
			throw new IllegalArgumentException("A queue cannot be drained into itself");
		}
		// Bounded at the outset, or quick producers could keep the caller here for ever.
		return this.head.drainTo(target, Math.min(maxItems, size()));
	}

	/**
	 * Reports that the calling thread is done with the item that it took last. A consumer
	 * needs this only if it lives on and does not ask for the next item at once.
	 */
	public void finish() {
		this.head.finish();
	}

	/** Returns what keeps the head from the consumers that ask for it, if anything. */
	public @Nullable Hold heldBy() {
		return isEmpty() ? null : this.gate.hold();
	}

	/** Returns what the gate measures, predicts and has learned. */
	public AdmissionSnapshot admission() {
		return this.gate.snapshot();
	}

	/** Returns the thresholds in force, by resource name in lower case. */
	public Map<String, Double> thresholds() {
		return this.gate.settings().thresholds();
	}

	/**
	 * Replaces all thresholds in one step.
	 * @throws InvalidSettingException if one cannot work, and then nothing changes
	 */
	public void setThresholds(Map<String, Double> thresholds) {
		reconfigure((next) -> {
			thresholds().keySet().forEach(next::noThreshold);
			thresholds.forEach(next::threshold);
			monitored(next.build());
		});
	}

	/** Returns how many items may always run, whatever the load. */
	public int minConcurrency() {
		return this.gate.settings().minConcurrency();
	}

	/** Sets how many items may always run, whatever the load. */
	public void setMinConcurrency(int minConcurrency) {
		reconfigure((next) -> next.minConcurrency(minConcurrency));
	}

	private void reconfigure(Consumer<QueueSettings.Builder> change) {
		synchronized (this.gate) {
			QueueSettings.Builder next = this.gate.settings().toBuilder();
			change.accept(next);
			this.gate.configure(next.build());
		}
		this.head.reconsider();
	}

	/** Refuses a threshold on an unknown resource, which would have no effect. */
	private QueueSettings monitored(QueueSettings settings) {
		Set<String> known = this.sampler.resources();
		for (String resource : settings.thresholds().keySet()) {
			if (!known.contains(resource) && !this.sampler.hasSilentMonitors()) {
				throw new InvalidSettingException("thresholds." + resource,
						"names a resource that no monitor reports; there are " + known);
			}
		}
		return settings;
	}

	@Override
	public @Nullable T peek() {
		return this.delegate.peek();
	}

	@Override
	public int size() {
		return this.delegate.size();
	}

	@Override
	public boolean isEmpty() {
		return this.delegate.isEmpty();
	}

	@Override
	public int remainingCapacity() {
		return this.delegate.remainingCapacity();
	}

	@Override
	public boolean contains(@Nullable Object item) {
		return this.delegate.contains(item);
	}

	@Override
	public Object[] toArray() {
		return this.delegate.toArray();
	}

	@Override
	public <A> A[] toArray(A[] array) {
		return this.delegate.toArray(array);
	}

	@Override
	public Spliterator<T> spliterator() {
		return this.delegate.spliterator();
	}

	@Override
	public Iterator<T> iterator() {
		Iterator<T> items = this.delegate.iterator();
		return new Iterator<>() {

			@Override
			public boolean hasNext() {
				return items.hasNext();
			}

			@Override
			public T next() {
				return items.next();
			}

			@Override
			public void remove() {
				removeUngated(items::remove);
			}

		};
	}

	@Override
	public boolean remove(@Nullable Object item) {
		return this.head.removeUngated(() -> this.delegate.remove(item));
	}

	@Override
	public void clear() {
		removeUngated(this.delegate::clear);
	}

	private void removeUngated(Runnable removal) {
		this.head.removeUngated(() -> {
			removal.run();
			return true;
		});
	}

	/** Builds a {@link ResourceConstrainingQueue}. */
	public static final class Builder {

		private static final AtomicInteger UNNAMED = new AtomicInteger();

		/** The number of consumers is the real bound; the gate only needs a ceiling. */
		private final QueueSettings.Builder settings = QueueSettings.resourceConstraining()
			.capacity(10_000)
			.maxConcurrency(10_000);

		private @Nullable String name;

		private @Nullable Admission admission;

		private String strategyName = ConstraintStrategies.DEFAULT;

		private ConstraintStrategyFactory strategy = ConstraintStrategies.predictive();

		private Builder() {
		}

		/** Sets the name under which the queue logs, is recorded and learns. */
		public Builder name(String name) {
			this.name = Objects.requireNonNull(name, "name");
			return this;
		}

		/** Sets the highest load of a resource at which the head is handed out. */
		public Builder threshold(String resource, double load) {
			this.settings.threshold(resource, load);
			return this;
		}

		/** Removes the threshold of a resource, a default one too. */
		public Builder noThreshold(String resource) {
			this.settings.noThreshold(resource);
			return this;
		}

		/**
		 * Sets how many items may always run, whatever the load; by default 1. With 0, a
		 * resource can stop the queue altogether.
		 */
		public Builder minConcurrency(int minConcurrency) {
			this.settings.minConcurrency(minConcurrency);
			return this;
		}

		/**
		 * Sets the strategy, and its name in snapshots; by default the predictive one.
		 */
		public Builder strategy(String name, ConstraintStrategyFactory strategy) {
			this.strategyName = Objects.requireNonNull(name, "name");
			this.strategy = Objects.requireNonNull(strategy, "strategy");
			return this;
		}

		/** Sets the source of readings; by default the JVM's built-in resources. */
		public Builder admission(Admission admission) {
			this.admission = Objects.requireNonNull(admission, "admission");
			return this;
		}

		/**
		 * Returns a queue around an unbounded {@link LinkedBlockingQueue}.
		 * @throws InvalidSettingException if a setting cannot work
		 */
		public <T> ResourceConstrainingQueue<T> build() {
			return build(new LinkedBlockingQueue<>());
		}

		/**
		 * Returns a queue around the given one, which must not be changed directly from
		 * now on.
		 * @throws InvalidSettingException if a setting cannot work
		 */
		public <T> ResourceConstrainingQueue<T> build(BlockingQueue<T> delegate) {
			if (delegate.remainingCapacity() == 0 && delegate.isEmpty()) {
				throw new IllegalArgumentException("A " + delegate.getClass().getName()
						+ " holds no items, so it has no head to judge; use a queue with a capacity of 1 or more");
			}
			return new ResourceConstrainingQueue<>(this, delegate);
		}

	}

}
