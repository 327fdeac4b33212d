package io.github.backpressure.internal.adapter.actuate;

import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

import io.github.backpressure.QueueSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * Lets the meters of a queue share one snapshot a scrape. Micrometer does not say when a
 * scrape begins, but a meter that asks twice shows that another has.
 */
final class SharedSnapshot {

	/** Bounds the staleness for a meter that is read alone. */
	static final Duration MAX_AGE = Duration.ofMillis(10);

	private final Set<Object> readers = Collections.newSetFromMap(new IdentityHashMap<>());

	private final Supplier<QueueSnapshot> source;

	private final LongSupplier nanoTime;

	private @Nullable QueueSnapshot snapshot;

	private long takenAt;

	SharedSnapshot(Supplier<QueueSnapshot> source, LongSupplier nanoTime) {
		this.source = source;
		this.nanoTime = nanoTime;
	}

	/** Returns the function of one meter, which counts as a reader of its own. */
	static ToDoubleFunction<SharedSnapshot> reader(ToDoubleFunction<QueueSnapshot> value) {
		Object reader = new Object();
		return (shared) -> value.applyAsDouble(shared.readBy(reader));
	}

	synchronized QueueSnapshot readBy(Object reader) {
		long now = this.nanoTime.getAsLong();
		if (this.snapshot == null || this.readers.contains(reader) || now - this.takenAt > MAX_AGE.toNanos()) {
			this.snapshot = this.source.get();
			this.takenAt = now;
			this.readers.clear();
		}
		this.readers.add(reader);
		return this.snapshot;
	}

}
