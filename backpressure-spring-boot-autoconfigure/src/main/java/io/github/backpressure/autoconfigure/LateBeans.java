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
	 * @param source looks up the bean, once
	 */
	<T> Supplier<T> of(T meanwhile, Supplier<T> source) {
		AtomicReference<T> reference = new AtomicReference<>(meanwhile);
		whenConnected(() -> reference.set(source.get()));
		return () -> Objects.requireNonNull(reference.get());
	}

	/** Runs a look-up once all singletons exist, which may be now. */
	void whenConnected(Runnable lookup) {
		this.pending.add(lookup);
		if (this.connected) {
			connect();
		}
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
