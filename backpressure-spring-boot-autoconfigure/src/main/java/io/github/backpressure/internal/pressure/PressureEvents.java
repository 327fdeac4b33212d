package io.github.backpressure.internal.pressure;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;

import io.github.backpressure.PressureEvent;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/**
 * Publishes crossings in order on a thread of its own, so that a slow listener delays
 * only later events. They wait while the context is not running: before that, no
 * {@code @EventListener} would hear them.
 */
public final class PressureEvents implements SmartLifecycle, AutoCloseable {

	private static final Log logger = LogFactory.getLog(PressureEvents.class);

	private final Queue<PressureEvent> waiting = new ConcurrentLinkedQueue<>();

	private final ExecutorService thread = Timers.named("backpressure-events");

	private final ApplicationEventPublisher publisher;

	private volatile boolean running;

	public PressureEvents(ApplicationEventPublisher publisher) {
		this.publisher = publisher;
	}

	/** Takes an event, and never blocks. */
	public void add(PressureEvent event) {
		this.waiting.add(event);
		flush();
	}

	private void flush() {
		if (this.running && !this.waiting.isEmpty()) {
			this.thread.execute(this::publishWaiting);
		}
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
		flush();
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
	public void close() {
		this.thread.shutdownNow();
	}

}
