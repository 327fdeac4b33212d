package io.github.backpressure.internal.http;

import java.io.IOException;
import java.util.concurrent.CancellationException;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** An HTTP exchange, up to the response headers, as a guarded wait. */
public final class GuardedExchange {

	/** Set on a request while it is guarded. Spring copies it to the requests beneath. */
	private static final String GUARDED = GuardedExchange.class.getName();

	private GuardedExchange() {
	}

	/** Returns the response, which has checkpoints if the caller is a task. */
	public static ClientHttpResponse execute(HttpRequest request,
			GatedTask.Call<ClientHttpResponse, IOException> exchange) throws IOException {
		GatedTask task = GatedTask.current();
		if (task == null || request.getAttributes().putIfAbsent(GUARDED, true) != null) {
			return exchange.call();
		}
		ClientHttpResponse response;
		try {
			beforeCall(task);
			response = awaitHeaders(task, exchange);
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

	private static void beforeCall(GatedTask task) throws IOException {
		try {
			task.beforeCall();
		}
		catch (CancellationException ex) {
			throw CheckpointResponse.interrupted(ex);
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

	/** With a success or a redirection, Retry-After only says when to poll. */
	private static boolean isThrottled(ClientHttpResponse response) throws IOException {
		HttpStatusCode status = response.getStatusCode();
		return status.isSameCodeAs(HttpStatus.TOO_MANY_REQUESTS) || status.isSameCodeAs(HttpStatus.SERVICE_UNAVAILABLE)
				|| (status.isError() && response.getHeaders().getFirst(HttpHeaders.RETRY_AFTER) != null);
	}

}
