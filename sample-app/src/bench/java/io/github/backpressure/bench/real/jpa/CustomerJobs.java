package io.github.backpressure.bench.real.jpa;

import java.util.concurrent.CompletableFuture;

import io.github.backpressure.bench.harness.BenchApplication;

import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.Async;

/** Loads a customer with orders and lines, and stores a summary. */
@Async(BenchApplication.EXECUTOR)
@EntityScan
@Import(Summaries.class)
public class CustomerJobs {

	private final Summaries summaries;

	CustomerJobs(Summaries summaries) {
		this.summaries = summaries;
	}

	public CompletableFuture<?> summarize(int customer) {
		return CompletableFuture.completedFuture(this.summaries.store(customer));
	}

}
