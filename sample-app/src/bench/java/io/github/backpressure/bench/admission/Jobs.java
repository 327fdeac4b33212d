package io.github.backpressure.bench.admission;

import java.util.concurrent.CompletableFuture;

import org.springframework.scheduling.annotation.Async;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Dependency;
import io.github.backpressure.bench.harness.Work;

/** The asynchronous methods that workloads call. Each is a kind of task of its own. */
@Async(BenchApplication.EXECUTOR)
class Jobs {

	private final Dependency dependency = new Dependency();

	/** Computes, and gives the time at which it ended. */
	CompletableFuture<Long> compute(double units) {
		Work.compute(units);
		return ended();
	}

	CompletableFuture<Long> block(double millis) {
		Work.pause(millis);
		return ended();
	}

	CompletableFuture<Long> hold(double heapShare, double millis) {
		return Work.holding(heapShare, () -> block(millis));
	}

	CompletableFuture<Long> litter(double heapShare, double millis) {
		Work.litter(heapShare);
		return block(millis);
	}

	/**
	 * Calls a dependency whose throughput peaks at {@code knee} callers and then falls.
	 */
	CompletableFuture<Long> callDownstream(int knee, double millis) {
		this.dependency.call(knee, Dependency.Degradation.THRASHING, millis);
		return ended();
	}

	private static CompletableFuture<Long> ended() {
		return CompletableFuture.completedFuture(System.nanoTime());
	}

}
