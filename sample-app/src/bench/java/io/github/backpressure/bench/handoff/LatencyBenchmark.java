package io.github.backpressure.bench.handoff;

import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.bench.harness.Peers;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The time from a submission to an idle executor until the task runs. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class LatencyBenchmark {

	@Param({ "ours", "spring", "jdk", "jboss", "bulkhead", "forkjoin" })
	public String subject;

	private volatile boolean started;

	private Executor executor;

	/** A task a millisecond would never get the path compiled, so this does it. */
	@Setup
	public void warmUp() {
		this.executor = Contestant.executor(this.subject, Peers.CAPACITY);
		for (int i = 0; i < 20_000; i++) {
			start();
		}
	}

	/** Long enough for a worker that spins to give up and park. */
	@Setup(Level.Invocation)
	public void idle() throws InterruptedException {
		Thread.sleep(1);
	}

	@Benchmark
	@SuppressWarnings("ThreadPriorityCheck") // Parking would add a second wake-up.
	public void start() {
		this.started = false;
		this.executor.execute(() -> this.started = true);
		while (!this.started) {
			Thread.yield();
		}
	}

}
