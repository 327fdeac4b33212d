package io.github.backpressure.internal.support;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class PeriodicTaskTests {

	@Test
	void threadOutlivesAFailedRunAndEndsOnlyWhenStopped() throws InterruptedException {
		BlockingQueue<Thread> runs = new LinkedBlockingQueue<>();
		PeriodicTask task = new PeriodicTask("failing", Duration.ofDays(1), () -> {
			runs.add(Thread.currentThread());
			throw new StackOverflowError();
		});
		task.start();
		task.wake();
		Thread thread = runs.take();
		task.wake();
		assertThat(runs.take()).isSameAs(thread);
		task.stop();
		thread.join();
		assertThat(runs).isEmpty();
	}

}
