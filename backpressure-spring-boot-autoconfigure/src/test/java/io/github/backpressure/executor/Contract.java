package io.github.backpressure.executor;

import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the tests of the {@link ExecutorService} contract share. */
abstract class Contract {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	final AtomicInteger runs = new AtomicInteger();

	final CountDownLatch started = new CountDownLatch(1);

	final CountDownLatch interrupted = new CountDownLatch(1);

	/** Returns an executor that runs exactly so many tasks at once, whatever the load. */
	BackpressureExecutor executor(QueueType type, int concurrency) {
		QueueSettings.Builder settings = (type == QueueType.ELASTIC) ? QueueSettings.elastic()
				: QueueSettings.resourceConstraining().noThreshold("heap").minConcurrency(concurrency);
		return this.executors.create(settings.capacity(8).maxConcurrency(concurrency));
	}

	int count() {
		return this.runs.incrementAndGet();
	}

	int fail() {
		throw new ArithmeticException("planted");
	}

	/** Runs until it is released or interrupted. */
	int block() {
		this.started.countDown();
		try {
			this.executors.awaitRelease();
		}
		catch (InterruptedException ex) {
			this.interrupted.countDown();
		}
		return -1;
	}

	/** Makes the call on another thread, and interrupts that once a task blocks. */
	Future<?> interruptDuring(Callable<?> call) throws InterruptedException {
		FutureTask<?> result = new FutureTask<>(call);
		Thread caller = new Thread(result);
		caller.start();
		this.started.await();
		caller.interrupt();
		return result;
	}

}
