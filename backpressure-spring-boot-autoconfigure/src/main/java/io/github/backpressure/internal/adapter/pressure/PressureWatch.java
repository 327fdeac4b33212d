package io.github.backpressure.internal.adapter.pressure;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.PressureEvent;
import io.github.backpressure.internal.support.PeriodicTask;

/**
 * Keeps the {@link Pressure} of each queue current. A queue reports only how many
 * refusals there have been, so without polling, a refusal of an hour ago would seem new.
 */
public final class PressureWatch implements AutoCloseable {

	static final Duration PERIOD = Duration.ofMillis(250);

	private final Map<String, Pressure> pressures = new ConcurrentHashMap<>();

	private final List<ManagedQueue> queues = new CopyOnWriteArrayList<>();

	private final PeriodicTask timer = new PeriodicTask("backpressure-pressure", PERIOD,
			() -> this.queues.forEach(this::poll));

	private final Function<String, Pressure> factory;

	/**
	 * Creates a watch.
	 * @param crossings is called under a lock, and must only pass the event on
	 */
	public PressureWatch(InstantSource clock, Watermarks watermarks, Consumer<PressureEvent> crossings) {
		this.factory = (queue) -> new Pressure(queue, clock, watermarks, crossings);
	}

	/** Polls a queue from now on. One timer serves all queues. */
	public void watch(ManagedQueue queue) {
		this.queues.add(queue);
		this.timer.start();
	}

	private void poll(ManagedQueue queue) {
		Cause cause = (queue.usage().used() > 0) ? Cause.of(queue.snapshot(), queue.blockedOn(), queue.heldKind())
				: null;
		if (cause != null) {
			pressure(queue).sample(cause);
		}
		judge(queue);
	}

	/**
	 * Returns why a queue's work has waited in the last seconds, the main cause first.
	 */
	public List<Cause> causes(ManagedQueue queue) {
		return pressure(queue).causes();
	}

	private Pressure pressure(ManagedQueue queue) {
		return this.pressures.computeIfAbsent(queue.name(), this.factory);
	}

	/** Judges a queue as it is now. */
	public Pressure.Verdict judge(ManagedQueue queue) {
		Pressure pressure = pressure(queue);
		// Read under the lock: an older usage, judged later, would be a false crossing.
		synchronized (pressure) {
			return pressure.judge(queue.usage());
		}
	}

	/** Returns the names of the queues whose pressure has lasted for the given time. */
	List<String> sustained(Duration time) {
		return this.pressures.entrySet()
			.stream()
			.filter((entry) -> entry.getValue().hasLasted(time))
			.map(Map.Entry::getKey)
			.sorted()
			.toList();
	}

	@Override
	public void close() {
		this.timer.stop();
	}

}
