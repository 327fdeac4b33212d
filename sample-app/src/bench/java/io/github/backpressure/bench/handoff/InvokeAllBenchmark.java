package io.github.backpressure.bench.handoff;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.bench.harness.Peers;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Bursts of empty tasks through {@code invokeAll}, which a bulkhead does not have. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class InvokeAllBenchmark {

	@Param({ "ours", "spring", "jdk", "jboss", "forkjoin" })
	public String subject;

	private ExecutorService service;

	@Setup
	public void start() {
		Executor executor = Contestant.executor(this.subject, Peers.CAPACITY);
		this.service = (executor instanceof ThreadPoolTaskExecutor spring) ? spring.getThreadPoolExecutor()
				: (ExecutorService) executor;
	}

	@Benchmark
	public List<Future<Object>> invokeAll(Burst burst) throws InterruptedException {
		return this.service.invokeAll(burst.callables);
	}

}
