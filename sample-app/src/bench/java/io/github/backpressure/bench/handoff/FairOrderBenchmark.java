package io.github.backpressure.bench.handoff;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.backpressure.QueueOrder;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.executor.BackpressureExecutor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/**
 * Fair order with 100,000 keys, against the same executor with 10. A burst is queued in
 * full before it runs, so that all of its keys are in the tables at once.
 */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class FairOrderBenchmark {

	static final int MANY_KEYS = 100_000;

	@Param({ "ours", "10-keys" })
	public String subject;

	private BackpressureExecutor executor;

	private TaskProfile[] profiles;

	private int next;

	@Setup
	public void start() {
		this.executor = BackpressureExecutor.builder("fair")
			.transport((settings) -> settings.order(QueueOrder.FAIR)
				.capacity(2 * MANY_KEYS)
				.maxConcurrency(Contestant.THREADS))
			.build();
		this.profiles = IntStream.range(0, this.subject.equals("ours") ? MANY_KEYS : 10)
			.mapToObj((key) -> new TaskProfile("job", 0, null, "tenant-" + key))
			.toArray(TaskProfile[]::new);
	}

	@Benchmark
	public void submit(Burst burst, Blackhole futures) {
		this.executor.queue().pause();
		for (Callable<Object> task : burst.callables) {
			futures.consume(this.executor.submit(task, this.profiles[this.next]));
			this.next = (this.next + 1) % this.profiles.length;
		}
		this.executor.queue().resume();
		burst.await();
	}

}
