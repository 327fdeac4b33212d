package io.github.backpressure.bench.admission;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.bench.harness.BenchApplication;

import org.springframework.scheduling.annotation.Async;

/** The asynchronous methods that workloads call. Each is a kind of task of its own. */
@Async(BenchApplication.EXECUTOR)
class Jobs {

	private final AtomicInteger callers = new AtomicInteger();

	private final SlowSockets sockets = new SlowSockets();

	/** Computes, and gives the time at which it ended. */
	CompletableFuture<Long> compute(double units) {
		Work.compute(units);
		return ended();
	}

	CompletableFuture<Long> block(double millis) {
		Work.pause(millis);
		return ended();
	}

	CompletableFuture<Long> read(double millis) {
		this.sockets.awaitReply(millis);
		return ended();
	}

	CompletableFuture<Long> hold(double heapShare, double millis) {
		return Work.holding(heapShare, () -> block(millis));
	}

	CompletableFuture<Long> holdLate(double heapShare, double millisBefore, double millis) {
		Work.pause(millisBefore);
		return hold(heapShare, millis);
	}

	CompletableFuture<Long> litter(double heapShare, double millis) {
		Work.litter(heapShare);
		return block(millis);
	}

	/**
	 * Calls a dependency whose throughput peaks at {@code knee} callers and then falls.
	 */
	CompletableFuture<Long> callDownstream(int knee, double millis) {
		double crowding = Math.max(1, this.callers.incrementAndGet() / (double) knee);
		Work.pause(millis * crowding * crowding);
		this.callers.decrementAndGet();
		return ended();
	}

	private static CompletableFuture<Long> ended() {
		return CompletableFuture.completedFuture(System.nanoTime());
	}

}
