package io.github.backpressure.autoconfigure;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueState;
import io.github.backpressure.ShutdownReport;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.LearningFile;
import io.github.backpressure.dispatch.JointShutdown;
import io.github.backpressure.resource.ResourceSampler;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.util.function.SingletonSupplier;

/** Pauses the queues when the context stops, and shuts them down when it closes. */
final class QueueLifecycle implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, DisposableBean {

	/**
	 * After the web server, listeners and Spring's executors, whose last work may still
	 * submit, and before any bean is destroyed.
	 */
	static final int PHASE = Integer.MAX_VALUE / 2 - 1024;

	private static final Log logger = LogFactory.getLog(QueueLifecycle.class);

	private final List<ManagedQueue> paused = new ArrayList<>();

	private final Set<String> reported = new HashSet<>();

	private final List<ManagedQueue> queues = new CopyOnWriteArrayList<>();

	private final ResourceSampler sampler;

	private final ConfigurableApplicationContext context;

	/** Opened with the first queue, and saved for the last time after the drain. */
	private final SingletonSupplier<Optional<LearningFile>> learning;

	private volatile boolean running;

	QueueLifecycle(ResourceSampler sampler, Admission admission, @Nullable Path learningFile,
			ConfigurableApplicationContext context) {
		this.learning = SingletonSupplier
			.of(() -> Optional.ofNullable(learningFile).map((path) -> LearningFile.open(path, admission)));
		this.sampler = sampler;
		this.context = context;
	}

	void add(ManagedQueue queue) {
		this.queues.add(queue);
		this.learning.obtain();
		this.sampler.start();
	}

	@Override
	public synchronized void start() {
		if (!this.queues.isEmpty()) {
			this.sampler.start();
		}
		this.paused.forEach(ManagedQueue::resume);
		this.paused.clear();
		this.running = true;
	}

	/**
	 * Blocks, within the queues' own timeouts. Were it asynchronous, Spring would go on
	 * after 30 seconds and close the data source under a longer drain.
	 */
	@Override
	public synchronized void stop() {
		this.running = false;
		if (this.context.isClosed()) {
			shutDown();
			return;
		}
		for (ManagedQueue queue : this.queues) {
			// One that the application has paused is the application's to resume.
			if (queue.snapshot().state() == QueueState.RUNNING) {
				queue.pause();
				this.paused.add(queue);
			}
		}
		this.sampler.stop();
	}

	/** Closing skips what is stopped, which would leave the drain until too late. */
	@Override
	public void onApplicationEvent(ContextClosedEvent event) {
		if (event.getApplicationContext().equals(this.context) && !this.running) {
			start();
		}
	}

	/** Also shuts down after a failed start-up, and queues added after the phase. */
	@Override
	public synchronized void destroy() {
		shutDown();
		if (!this.queues.isEmpty()) {
			this.learning.obtain().ifPresent(LearningFile::close);
		}
	}

	private void shutDown() {
		for (ShutdownReport report : JointShutdown.run(List.copyOf(this.queues))) {
			if (!this.reported.add(report.queue())) {
				continue;
			}
			if (report.complete()) {
				logger.info(report);
			}
			else {
				logger.warn(report);
			}
		}
		this.sampler.stop();
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public int getPhase() {
		return PHASE;
	}

}
