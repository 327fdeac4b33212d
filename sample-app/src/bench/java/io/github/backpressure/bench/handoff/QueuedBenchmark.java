package io.github.backpressure.bench.handoff;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.async.Queued;
import io.github.backpressure.bench.harness.BenchApplication;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * An uncontended {@code @Queued} call, on an elastic and a resource-constraining
 * executor.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class QueuedBenchmark {

	@Param({ "ours", "gated" })
	public String subject;

	private Methods methods;

	@Setup
	public void start() {
		this.methods = new BenchApplication(Contestant.subject(this.subject), Methods.class).start()
			.getBean(Methods.class);
	}

	@Benchmark
	public Object call() {
		return this.methods.echo(this.subject);
	}

	static class Methods {

		@Queued(BenchApplication.EXECUTOR)
		Object echo(Object value) {
			return value;
		}

	}

}
