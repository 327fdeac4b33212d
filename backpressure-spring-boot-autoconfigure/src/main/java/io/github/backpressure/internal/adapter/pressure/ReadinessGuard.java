package io.github.backpressure.internal.adapter.pressure;

import java.time.Duration;
import java.util.List;

import io.github.backpressure.internal.support.PeriodicTask;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;

/**
 * Refuses traffic while pressure is sustained.
 * <p>
 * Readiness is one value, and the last event wins. So this keeps what everyone else last
 * said apart from what is in force, and accepts traffic only while they do. It compares
 * states, and does not react to crossings: if another thread's refusal races with its own
 * acceptance, the refusal is back in force before the check ends.
 */
public final class ReadinessGuard
		implements ApplicationListener<AvailabilityChangeEvent<ReadinessState>>, Ordered, AutoCloseable {

	private static final Log logger = LogFactory.getLog(ReadinessGuard.class);

	private final PeriodicTask timer = new PeriodicTask("backpressure-readiness", PressureWatch.PERIOD, this::check);

	private final PressureWatch watch;

	private final Duration after;

	private final List<String> queues;

	private final ApplicationAvailability availability;

	private final ApplicationEventPublisher publisher;

	private volatile boolean othersAccept;

	/**
	 * Creates a guard.
	 * @param after how long pressure must last
	 * @param queues the names of the queues that count, or none for all
	 */
	public ReadinessGuard(PressureWatch watch, Duration after, List<String> queues,
			ApplicationAvailability availability, ApplicationEventPublisher publisher) {
		this.watch = watch;
		this.after = after;
		this.queues = List.copyOf(queues);
		this.availability = availability;
		this.publisher = publisher;
	}

	/** Starts checking, unless it has already. */
	public void start() {
		this.timer.start();
	}

	@Override
	public void onApplicationEvent(AvailabilityChangeEvent<ReadinessState> event) {
		if (!equals(event.getSource())) {
			this.othersAccept = event.getState() == ReadinessState.ACCEPTING_TRAFFIC;
		}
	}

	private void check() {
		List<String> pressed = this.watch.sustained(this.after)
			.stream()
			.filter((queue) -> this.queues.isEmpty() || this.queues.contains(queue))
			.toList();
		if (!pressed.isEmpty() && isAccepting()) {
			logger.warn("Leaving readiness: sustained pressure on " + pressed);
			publish(ReadinessState.REFUSING_TRAFFIC);
		}
		else if (pressed.isEmpty() && !isAccepting() && this.othersAccept) {
			logger.info("Returning to readiness: the pressure is over");
			publish(ReadinessState.ACCEPTING_TRAFFIC);
			if (!this.othersAccept) {
				publish(ReadinessState.REFUSING_TRAFFIC);
			}
		}
	}

	private boolean isAccepting() {
		return this.availability.getReadinessState() == ReadinessState.ACCEPTING_TRAFFIC;
	}

	private void publish(ReadinessState state) {
		try {
			AvailabilityChangeEvent.publish(this.publisher, this, state);
		}
		catch (RuntimeException ex) {
			logger.warn("A listener failed on readiness " + state, ex);
		}
	}

	/** Runs before Boot records another's refusal, so that check() never undoes it. */
	@Override
	public int getOrder() {
		return HIGHEST_PRECEDENCE;
	}

	@Override
	public void close() {
		this.timer.stop();
	}

}
