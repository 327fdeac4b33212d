package io.github.backpressure.heap;

import java.lang.ref.Reference;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.executor.BackpressureExecutor;

import static io.github.backpressure.executor.TestExecutors.assertBalanced;
import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** An executor that guards only the heap, and whose tasks wait to be let through. */
final class Turnstile implements AutoCloseable {

	final BackpressureExecutor executor;

	private final Semaphore passes = new Semaphore(0);

	Turnstile(String strategy, int concurrency) {
		this.executor = BackpressureExecutor.builder("turnstile")
			.settings(QueueSettings.resourceConstraining()
				.noThreshold("cpu")
				.capacity(1_000_000)
				.maxConcurrency(concurrency)
				.build())
			.strategy(strategy, ConstraintStrategies.builtIn().get(strategy))
			.build();
	}

	/** Submits a task that refers to so many bytes. */
	void submit(int bytes) {
		byte[] payload = new byte[bytes];
		this.executor.submit(() -> pass(payload));
	}

	/** Submits a task that makes its data once it runs. */
	void submit(Callable<Object> data) {
		this.executor.submit(() -> pass(data.call()));
	}

	private boolean pass(Object held) throws InterruptedException {
		try {
			this.passes.acquire();
			return true;
		}
		finally {
			Reference.reachabilityFence(held);
		}
	}

	void letThrough(int tasks) {
		long completed = snapshot().count(Outcome.COMPLETED);
		this.passes.release(tasks);
		eventually(() -> assertThat(snapshot().count(Outcome.COMPLETED)).isEqualTo(completed + tasks));
	}

	void drain() {
		QueueSnapshot now = snapshot();
		letThrough((int) (now.submitted() - now.count(Outcome.COMPLETED) - now.count(Outcome.REJECTED)));
	}

	void awaitRunning(int tasks) {
		eventually(() -> assertThat(this.passes.getQueueLength()).as("running in %s", snapshot()).isEqualTo(tasks));
	}

	QueueSnapshot snapshot() {
		return this.executor.queue().snapshot();
	}

	@Override
	public void close() {
		drain();
		this.executor.close();
		assertBalanced(snapshot());
	}

}
