package io.github.backpressure.internal.adapter.http;

import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;

import io.github.backpressure.internal.checkpoint.GatedTask;

import org.springframework.http.HttpMethod;

/**
 * Says whether to repeat a call for which the client's own pool had no connection. A
 * method's window can pass what that pool serves, where the threads that it replaces
 * would not.
 * <p>
 * The pool may also turn away the request that follows a redirect or a challenge, when
 * the first has already had its effect. So a call is repeated only if it is known not to
 * have been sent, or if its method is idempotent and has no body.
 */
final class FullPool {

	static final Duration DELAY = Duration.ofMillis(100);

	/** As long as a database pool waits by default. */
	private static final Duration PATIENCE = Duration.ofSeconds(30);

	private static final Set<HttpMethod> IDEMPOTENT = Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS,
			HttpMethod.DELETE);

	private final GatedTask task;

	private final HttpMethod method;

	private final long startedAt = System.nanoTime();

	private volatile boolean wasBeyondBaseline;

	/** Call this just before the first attempt. */
	FullPool(GatedTask task, HttpMethod method) {
		this.task = task;
		this.method = method;
		this.wasBeyondBaseline = task.isBeyondBaseline();
	}

	/** An attempt that fails within the baseline would on a pool of threads too. */
	boolean mayRepeat(Throwable failure, boolean knownUnsent) {
		boolean beyondBaseline = this.task.isBeyondBaseline();
		boolean crowded = beyondBaseline || this.wasBeyondBaseline;
		this.wasBeyondBaseline = beyondBaseline;
		return crowded && (knownUnsent || IDEMPOTENT.contains(this.method))
				&& System.nanoTime() - this.startedAt < PATIENCE.toNanos()
				&& Stream.concat(Stream.of(failure), Stream.ofNullable(failure.getCause()))
					.anyMatch(FullPool::isRefusal);
	}

	/** Apache's client is optional, and Reactor Netty shades its pool's exceptions. */
	private static boolean isRefusal(Throwable failure) {
		String name = failure.getClass().getSimpleName();
		return name.equals("ConnectionRequestTimeoutException") || name.startsWith("PoolAcquire");
	}

}
