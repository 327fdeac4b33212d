package io.github.backpressure.bench.handoff;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A submission to an executor that is full. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class RefusalBenchmark {

	private static final int CAPACITY = 4 * Contestant.THREADS;

	@Param({ "ours", "spring", "jdk", "jboss", "bulkhead" })
	public String subject;

	private final Semaphore never = new Semaphore(0);

	private final Runnable stuck = this.never::acquireUninterruptibly;

	private Executor executor;

	@Setup
	public void start() {
		this.executor = Contestant.executor(this.subject, CAPACITY);
	}

	/**
	 * The first few calls of the warm-up are accepted, and fill the executor for good.
	 */
	@Benchmark
	public Object refuse() {
		try {
			this.executor.execute(this.stuck);
			return this.stuck;
		}
		catch (RejectedExecutionException | BulkheadFullException ex) {
			return ex;
		}
	}

}
