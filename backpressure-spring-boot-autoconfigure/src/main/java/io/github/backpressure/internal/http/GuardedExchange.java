package io.github.backpressure.internal.http;

import java.io.IOException;
import java.util.concurrent.CancellationException;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;

import org.springframework.http.HttpRequest;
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
		task.beginWait(Wait.REPLY);
		try {
			response = awaitHeaders(exchange.call());
		}
		catch (Throwable ex) {
			task.abortWait();
			throw ex;
		}
		finally {
			request.getAttributes().remove(GUARDED);
		}
		CheckpointResponse guarded = new CheckpointResponse(response);
		try {
			task.endWait();
		}
		catch (CancellationException ex) {
			throw guarded.abandon(ex);
		}
		return guarded;
	}

	/**
	 * After an upload, {@code HttpURLConnection} waits only when asked for the status.
	 */
	private static ClientHttpResponse awaitHeaders(ClientHttpResponse response) throws IOException {
		try {
			response.getStatusCode();
			return response;
		}
		catch (Throwable ex) {
			response.close();
			throw ex;
		}
	}

}
