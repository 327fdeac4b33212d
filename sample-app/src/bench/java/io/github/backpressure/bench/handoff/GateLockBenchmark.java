package io.github.backpressure.bench.handoff;

import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.executor.BackpressureExecutor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/**
 * A task's start, checkpoints and end beside 1,000 running tasks that wait at a
 * checkpoint, against the same beside 10.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class GateLockBenchmark {

	private static final int MANY_TASKS = 1000;

	/** A task that allocates this much is never tiny, so each one is judged. */
	private static final int TASK_BYTES = 8192;

	@Param({ "ours", "10-tasks" })
	public String subject;

	@Param("0")
	public int checkpoints;

	private BackpressureExecutor executor;

	@Setup
	public void start() throws InterruptedException {
		this.executor = BackpressureExecutor.builder("gate")
			.settings(QueueSettings.resourceConstraining()
				.maxConcurrency(2 * MANY_TASKS)
				.baselineConcurrency(2 * MANY_TASKS)
				.build())
			.build();
		int tasks = this.subject.equals("ours") ? MANY_TASKS : 10;
		CountDownLatch started = new CountDownLatch(tasks);
		Callable<Boolean> waiting = () -> Checkpoints.await(() -> {
			started.countDown();
			return new CountDownLatch(1).await(1, TimeUnit.HOURS);
		});
		for (int i = 0; i < tasks; i++) {
			var unused = this.executor.submit(waiting);
		}
		if (!started.await(1, TimeUnit.MINUTES)) {
			throw new IllegalStateException(started.getCount() + " waiting tasks did not start");
		}
	}

	@Benchmark
	public void call(Blackhole results) throws Exception {
		results.consume(this.executor.callQueued(() -> {
			for (int i = 0; i < this.checkpoints; i++) {
				Checkpoints.pass();
			}
			return new byte[TASK_BYTES];
		}));
	}

}
