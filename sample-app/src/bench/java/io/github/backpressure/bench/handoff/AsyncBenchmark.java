package io.github.backpressure.bench.handoff;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.bench.harness.BenchApplication;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

import org.springframework.scheduling.annotation.Async;

/** Bursts of calls to the three kinds of {@code @Async} method. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class AsyncBenchmark {

	@Param({ "ours", "spring", "jdk", "jboss", "bulkhead", "forkjoin" })
	public String subject;

	private Methods methods;

	@Setup
	public void start() {
		this.methods = new BenchApplication(Contestant.subject(this.subject), Methods.class).start()
			.getBean(Methods.class);
	}

	@Benchmark
	public void returningVoid(Burst burst) {
		for (Runnable task : burst.tasks) {
			this.methods.returningVoid(task);
		}
		burst.await();
	}

	@Benchmark
	public void returningFuture(Burst burst, Blackhole futures) {
		for (Runnable task : burst.tasks) {
			futures.consume(this.methods.returningFuture(task));
		}
		burst.await();
	}

	@Benchmark
	public void returningCompletable(Burst burst, Blackhole futures) {
		for (Runnable task : burst.tasks) {
			futures.consume(this.methods.returningCompletable(task));
		}
		burst.await();
	}

	static class Methods {

		@Async(BenchApplication.EXECUTOR)
		void returningVoid(Runnable task) {
			task.run();
		}

		@Async(BenchApplication.EXECUTOR)
		Future<Boolean> returningFuture(Runnable task) {
			return returningCompletable(task);
		}

		@Async(BenchApplication.EXECUTOR)
		CompletableFuture<Boolean> returningCompletable(Runnable task) {
			task.run();
			return CompletableFuture.completedFuture(true);
		}

	}

}
