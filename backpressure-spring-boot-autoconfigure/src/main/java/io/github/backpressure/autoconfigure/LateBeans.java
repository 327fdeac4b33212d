package io.github.backpressure.autoconfigure;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Holds references to beans that are looked up only once all singletons exist. Executors
 * need their plug-ins and a plug-in may need an executor, so looking one up any earlier
 * could close a cycle.
 */
final class LateBeans {

	private final Queue<Runnable> pending = new ConcurrentLinkedQueue<>();

	private volatile boolean connected;

	/**
	 * Returns a reference that never blocks.
	 * @param meanwhile what it refers to during start-up
	 * @param source looks up the bean once all singletons exist, which may be now
	 */
	<T> Supplier<T> of(T meanwhile, Supplier<T> source) {
		AtomicReference<T> reference = new AtomicReference<>(meanwhile);
		this.pending.add(() -> reference.set(source.get()));
		if (this.connected) {
			connect();
		}
		return () -> Objects.requireNonNull(reference.get());
	}

	/** Looks up the beans, and returns whether there were any. */
	boolean connect() {
		this.connected = true;
		boolean any = false;
		for (Runnable lookup = this.pending.poll(); lookup != null; lookup = this.pending.poll()) {
			lookup.run();
			any = true;
		}
		return any;
	}

}
