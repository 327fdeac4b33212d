package io.github.backpressure.internal.adapter.pressure;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.PressureEvent;
import io.github.backpressure.internal.support.PeriodicTask;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/**
 * Publishes pressure events in order on a thread of its own, so that a slow listener
 * delays only later events. They wait while the context is not running: before that, no
 * {@code @EventListener} would hear them.
 */
public final class PressureEvents implements SmartLifecycle, AutoCloseable {

	private static final Log logger = LogFactory.getLog(PressureEvents.class);

	private final Queue<PressureEvent> waiting = new ConcurrentLinkedQueue<>();

	/** Each event wakes it. The delay only retries after a full heap. */
	private final PeriodicTask thread = new PeriodicTask("backpressure-events", Duration.ofSeconds(5),
			this::publishWaiting);

	private final ApplicationEventPublisher publisher;

	private volatile boolean running;

	@GuardedBy("this")
	private boolean closed;

	public PressureEvents(ApplicationEventPublisher publisher) {
		this.publisher = publisher;
	}

	/** Takes an event, and never blocks. */
	public synchronized void add(PressureEvent event) {
		if (this.closed) {
			return;
		}
		// Started first: if that fails, the caller may offer the event again.
		this.thread.start();
		this.waiting.add(event);
		this.thread.wake();
	}

	private void publishWaiting() {
		while (this.running && !this.waiting.isEmpty()) {
			PressureEvent event = this.waiting.remove();
			try {
				this.publisher.publishEvent(event);
			}
			catch (RuntimeException | Error ex) {
				logger.warn("A listener failed on " + event, ex);
			}
		}
	}

	@Override
	public void start() {
		this.running = true;
		this.thread.wake();
	}

	@Override
	public void stop() {
		this.running = false;
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public synchronized void close() {
		this.closed = true;
		this.thread.stop();
	}

}
