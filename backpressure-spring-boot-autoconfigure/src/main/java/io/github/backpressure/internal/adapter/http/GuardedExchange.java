package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CancellationException;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.engine.ServiceCall;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/**
 * An HTTP exchange, up to the response headers, as a guarded wait that obeys
 * {@code Retry-After}.
 */
public final class GuardedExchange {

	/** Set on a request while it is guarded. Spring copies it to the requests beneath. */
	private static final String GUARDED = GuardedExchange.class.getName();

	private GuardedExchange() {
	}

	/** Returns the response, which has checkpoints if the caller is a task. */
	public static ClientHttpResponse execute(HttpRequest request,
			GatedTask.Call<ClientHttpResponse, IOException> exchange) throws IOException {
		GatedTask task = GatedTask.current();
		ServiceCall call = ServiceCall.to(request.getURI());
		if ((task == null && call == null) || request.getAttributes().putIfAbsent(GUARDED, true) != null) {
			return exchange.call();
		}
		GatedTask.Call<ClientHttpResponse, IOException> obeyed = (call != null)
				? () -> noteRetryAfter(call, exchange.call()) : exchange;
		ClientHttpResponse response;
		try {
			beforeCall(task, call);
			if (task == null) {
				return obeyed.call();
			}
			response = awaitHeaders(task, obeyed);
		}
		finally {
			request.getAttributes().remove(GUARDED);
		}
		CheckpointResponse guarded = new CheckpointResponse(response, task);
		try {
			task.endWait();
		}
		catch (CancellationException ex) {
			throw guarded.abandon(ex);
		}
		return guarded;
	}

	/** Waits for as long as a refusal or a {@code Retry-After} holds the call. */
	static void beforeCall(@Nullable GatedTask task, @Nullable ServiceCall call) throws IOException {
		try {
			if (task != null) {
				task.beforeCall();
			}
			// Another header may come while the task is paused at the end of its wait.
			while (call != null && call.isHeld()) {
				awaitRetryAfter(task, call);
			}
		}
		catch (CancellationException ex) {
			throw CheckpointResponse.interrupted(ex);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new InterruptedIOException("Interrupted while the task waited for a Retry-After to pass");
		}
	}

	private static void awaitRetryAfter(@Nullable GatedTask task, ServiceCall call) throws InterruptedException {
		if (task == null) {
			call.await();
			return;
		}
		task.await(Wait.REPLY, () -> {
			call.await();
			return call;
		});
	}

	private static ClientHttpResponse noteRetryAfter(ServiceCall call, ClientHttpResponse response) throws IOException {
		try {
			if (isThrottled(response)) {
				call.retryAfter(RetryAfterHeader.read(response.getHeaders()));
			}
			return response;
		}
		catch (Throwable ex) {
			response.close();
			throw ex;
		}
	}

	/** Begins the wait, which the caller must end unless this throws. */
	private static ClientHttpResponse awaitHeaders(GatedTask task,
			GatedTask.Call<ClientHttpResponse, IOException> exchange) throws IOException {
		ClientHttpResponse response = null;
		task.beginWait(Wait.REPLY);
		try {
			response = exchange.call();
			// After an upload, HttpURLConnection waits only when asked for the status.
			task.onAnswer(isThrottled(response));
			return response;
		}
		catch (Throwable ex) {
			if (response != null) {
				response.close();
			}
			task.onAnswer(ex instanceof IOException);
			task.abortWait();
			throw ex;
		}
	}

	private static boolean isThrottled(ClientHttpResponse response) throws IOException {
		return isThrottled(response.getStatusCode(), response.getHeaders());
	}

	/** With a success or a redirection, Retry-After only says when to poll. */
	static boolean isThrottled(HttpStatusCode status, HttpHeaders headers) {
		return status.isSameCodeAs(HttpStatus.TOO_MANY_REQUESTS) || status.isSameCodeAs(HttpStatus.SERVICE_UNAVAILABLE)
				|| (status.isError() && headers.getFirst(HttpHeaders.RETRY_AFTER) != null);
	}

}
