package io.github.backpressure.bench.footprint;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

import io.github.backpressure.bench.harness.BenchApplication;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Async;

/** Tasks that never end, so that all but the first few stay queued. */
class Backlog {

	private static final Runnable STUCK = new Semaphore(0)::acquireUninterruptibly;

	static void fill(ConfigurableApplicationContext context, int tasks) {
		Executor executor = context.getBean(BenchApplication.EXECUTOR, Executor.class);
		for (int i = 0; i < tasks; i++) {
			executor.execute(STUCK);
		}
	}

	@Async(BenchApplication.EXECUTOR)
	CompletableFuture<Void> add() {
		STUCK.run();
		return CompletableFuture.completedFuture(null);
	}

}
