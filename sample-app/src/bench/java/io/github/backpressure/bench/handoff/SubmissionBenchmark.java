package io.github.backpressure.bench.handoff;

import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.bench.harness.Peers;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.support.TaskExecutorAdapter;

/** Bursts of empty tasks through {@code execute} and {@code submit}. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class SubmissionBenchmark {

	@Param({ "ours", "spring", "jdk", "jboss", "bulkhead", "forkjoin" })
	public String subject;

	private Executor executor;

	private AsyncTaskExecutor submitter;

	@Setup
	public void start() {
		this.executor = Contestant.executor(this.subject, Peers.CAPACITY);
		this.submitter = (this.executor instanceof AsyncTaskExecutor own) ? own
				: new TaskExecutorAdapter(this.executor);
	}

	@Benchmark
	public void execute(Burst burst) {
		for (Runnable task : burst.tasks) {
			this.executor.execute(task);
		}
		burst.await();
	}

	@Benchmark
	public void submit(Burst burst, Blackhole futures) {
		for (Callable<Object> task : burst.callables) {
			futures.consume(this.submitter.submit(task));
		}
		burst.await();
	}

}
