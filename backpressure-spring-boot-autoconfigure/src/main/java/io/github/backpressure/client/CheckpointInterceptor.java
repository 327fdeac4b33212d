package io.github.backpressure.client;

import java.io.IOException;
import java.io.InterruptedIOException;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.internal.adapter.http.GuardedExchange;
import io.github.backpressure.internal.checkpoint.StoppableTask;

import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Gives {@link Checkpoints} to a {@code RestClient} or {@code RestTemplate} that is
 * neither a bean nor made by one of Boot's builders. On a client that has them already,
 * it adds none.
 * <p>
 * Add it after the other interceptors, so that their work does not count as waiting. As
 * with any interceptor, Spring then buffers the client's request bodies. An interrupt
 * that ends a pause closes the response and throws {@link InterruptedIOException}.
 */
public final class CheckpointInterceptor implements ClientHttpRequestInterceptor {

	@Override
	public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
			throws IOException {
		StoppableTask.refuseIfStopped();
		return GuardedExchange.execute(request, () -> execution.execute(request, body));
	}

}
