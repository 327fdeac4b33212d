package io.github.backpressure.executor;

import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.resource.ResourceSampler;

/**
 * The application's code around a {@link Storm}, which throws and hangs at a given rate.
 */
final class Faults implements AutoCloseable {

	private final Random random;

	private final int percent;

	/** Ends the hangs that keep a worker or producer, which no executor could outlast. */
	private final CountDownLatch stopping = new CountDownLatch(1);

	/** Ends the hangs that must hold nothing up. */
	private final CountDownLatch over = new CountDownLatch(1);

	private final ResourceSampler sampler;

	Faults(Scenario scenario, int percent) {
		this.random = scenario.random(1);
		this.percent = percent;
		this.sampler = ResourceSampler.builder().monitor("db", this::loads).build();
	}

	BackpressureExecutor.Builder plugInto(BackpressureExecutor.Builder builder) {
		builder.admission(Admission.builder(this.sampler).build()).threadFactory(this::newThread);
		if (this.percent > 0 && this.random.nextBoolean()) {
			builder.decorator(this::decorate);
		}
		if (this.percent > 0 && this.random.nextBoolean()) {
			// Each hang costs the second for which the gate waits.
			AtomicBoolean hangs = new AtomicBoolean(this.random.nextInt(6) == 0);
			builder.strategy("faulty", (context) -> (head, conditions) -> judge(hangs));
		}
		return builder;
	}

	private Thread newThread(Runnable worker) {
		if (strikes(6)) {
			throw new OutOfMemoryError("unable to create native thread");
		}
		Thread thread = strikes(6) ? new Unstartable() : new Thread(worker);
		thread.setDaemon(true);
		thread.setUncaughtExceptionHandler((any, failure) -> callback());
		return thread;
	}

	private Runnable decorate(Runnable task) {
		if (strikes(1)) {
			throw new Fault();
		}
		return () -> {
			task.run();
			callback();
		};
	}

	private Objection judge(AtomicBoolean hangs) {
		if (hangs.getAndSet(false)) {
			hang(this.over);
		}
		if (strikes(4)) {
			throw new Fault();
		}
		if (strikes(4)) {
			// The one objection that lets other kinds pass.
			return new Objection(Objection.CONCURRENCY, "window", 1, 1, Duration.ZERO);
		}
		return strikes(4) ? new Objection("db", "faulty", 1, 0.5, Duration.ZERO) : null;
	}

	private Map<String, Double> loads() {
		if (strikes(1)) {
			hang(this.over);
		}
		if (strikes(4)) {
			throw new Fault();
		}
		return Map.of("db", strikes(4) ? Double.NaN : this.random.nextDouble());
	}

	void sample() {
		this.sampler.sample();
	}

	/** Stands for a dependent stage, a listener, or the end of a decorator. */
	void callback() {
		if (strikes(0.05)) {
			hang(this.stopping);
		}
		if (strikes(1)) {
			throw new Fault();
		}
		if (strikes(1)) {
			throw new StackOverflowError();
		}
	}

	private boolean strikes(double weight) {
		return this.percent > 0 && this.random.nextDouble(100) < weight * this.percent;
	}

	private static void hang(CountDownLatch until) {
		try {
			until.await();
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	void onStopping() {
		this.stopping.countDown();
	}

	@Override
	public void close() {
		onStopping();
		this.over.countDown();
		this.sampler.close();
	}

	static final class Fault extends RuntimeException {

		Fault() {
			super("planted", null, false, false);
		}

	}

	private static final class Unstartable extends Thread {

		@Override
		public synchronized void start() {
			throw new OutOfMemoryError("unable to create native thread");
		}

	}

}
