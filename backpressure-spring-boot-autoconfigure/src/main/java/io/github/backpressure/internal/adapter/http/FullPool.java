package io.github.backpressure.internal.adapter.http;

import java.time.Duration;

import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * Repeats a task's call that Reactor Netty's pool has turned away. A method's window can
 * pass what that pool queues, where the pool of threads that it replaces would not. Such
 * a request was never sent, so repeating it is safe.
 */
final class FullPool {

	/** As long as a database pool waits by default. */
	private static final Duration PATIENCE = Duration.ofSeconds(30);

	private static final Duration DELAY = Duration.ofMillis(100);

	private FullPool() {
	}

	static <T> Mono<T> retry(Mono<T> exchange, Runnable onRefusal) {
		long start = System.nanoTime();
		return exchange.retryWhen(Retry.fixedDelay(Long.MAX_VALUE, DELAY)
			.filter((failure) -> isRefusal(failure) && System.nanoTime() - start < PATIENCE.toNanos())
			.doBeforeRetry((signal) -> onRefusal.run()));
	}

	/** Reactor Netty shades the pool's exceptions, so they are known only by name. */
	private static boolean isRefusal(Throwable failure) {
		Throwable cause = failure.getCause();
		return cause != null && cause.getClass().getSimpleName().startsWith("PoolAcquire");
	}

}
