package io.github.backpressure.bench.handoff;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.backpressure.Rate;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.executor.BackpressureExecutor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** A per-key limit with a million keys in turn, against the same executor with 10. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class PerKeyBenchmark {

	/** So high that the limit's own cost is measured, and not the wait for it. */
	private static final Rate RATE = Rate.parse("100000000/s");

	@Param({ "ours", "10-keys" })
	public String subject;

	/** The store of the shared rate answers at once. */
	@Param({ "concurrency", "rate", "shared" })
	public String limit;

	private BackpressureExecutor executor;

	private TaskProfile[] profiles;

	private int next;

	@Setup
	public void start() {
		BackpressureExecutor.Builder builder = BackpressureExecutor.builder("keys")
			.transport((settings) -> settings.maxConcurrency(Contestant.THREADS));
		switch (this.limit) {
			case "concurrency" -> builder.transport((settings) -> settings.perKeyMaxConcurrency(1));
			case "rate" -> builder.transport((settings) -> settings.perKeyRate(RATE));
			case "shared" -> builder.transport((settings) -> settings.perKeyRate(RATE))
				.sharedRate((name, interval) -> Duration.ZERO);
			default -> throw new IllegalArgumentException(this.limit);
		}
		this.executor = builder.build();
		this.profiles = IntStream.range(0, this.subject.equals("ours") ? 1_000_000 : 10)
			.mapToObj((key) -> new TaskProfile("job", 0, null, "tenant-" + key))
			.toArray(TaskProfile[]::new);
	}

	@Benchmark
	public void submit(Burst burst, Blackhole futures) {
		for (Callable<Object> task : burst.callables) {
			futures.consume(this.executor.submit(task, this.profiles[this.next]));
			this.next = (this.next + 1) % this.profiles.length;
		}
		burst.await();
	}

}
