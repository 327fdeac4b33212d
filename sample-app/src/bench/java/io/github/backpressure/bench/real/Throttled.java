package io.github.backpressure.bench.real;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;

import org.springframework.web.client.HttpClientErrorException.TooManyRequests;

/**
 * Counts the webhooks that fail with 429. Ours has to find the service's limit, and may
 * lose under 1% to that; a peer is sized in hindsight, and may lose none.
 */
final class Throttled {

	static final Metric SHARE = Metric.cost("% failed");

	static final double LIMIT_PERCENT = 1;

	private final AtomicInteger count = new AtomicInteger();

	private final long webhooks;

	Throttled(List<Job> jobs) {
		this.webhooks = jobs.stream().filter((job) -> job.type() == Job.Type.WEBHOOK).count();
	}

	static boolean isThrottled(Throwable failure) {
		return failure.getCause() instanceof TooManyRequests;
	}

	/** Returns a future that fails only for another reason. */
	CompletableFuture<?> count(CompletableFuture<?> job) {
		return job.exceptionallyCompose((failure) -> {
			if (!isThrottled(failure)) {
				return CompletableFuture.failedFuture(failure);
			}
			this.count.incrementAndGet();
			return CompletableFuture.completedFuture(null);
		});
	}

	Result result(Subject subject) {
		if (this.count.get() > 0 && !subject.isOurs()) {
			return Result.failed(this.count + " webhooks throttled");
		}
		return Result
			.of((this.webhooks > 0) ? Map.of(SHARE.name(), 100.0 * this.count.get() / this.webhooks) : Map.of());
	}

}
