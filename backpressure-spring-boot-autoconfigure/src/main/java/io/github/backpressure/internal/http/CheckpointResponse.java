package io.github.backpressure.internal.http;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.concurrent.CancellationException;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** A response with checkpoints in its body, and one when it is closed. */
final class CheckpointResponse implements ClientHttpResponse {

	private final ClientHttpResponse delegate;

	private @Nullable InputStream source;

	private @Nullable CheckpointInputStream body;

	private boolean closed;

	CheckpointResponse(ClientHttpResponse delegate) {
		this.delegate = delegate;
	}

	@Override
	public HttpStatusCode getStatusCode() throws IOException {
		return this.delegate.getStatusCode();
	}

	@Override
	public String getStatusText() throws IOException {
		return this.delegate.getStatusText();
	}

	@Override
	public HttpHeaders getHeaders() {
		return this.delegate.getHeaders();
	}

	@Override
	@SuppressWarnings("ReferenceEquality")
	public InputStream getBody() throws IOException {
		GatedTask task = GatedTask.current();
		InputStream source;
		try {
			source = (task != null && this.body == null && mayBuffer())
					? task.await(Wait.RESULT, this.delegate::getBody) : this.delegate.getBody();
		}
		catch (CancellationException ex) {
			throw abandon(ex);
		}
		// A buffered response gives a new stream each time.
		if (this.body == null || source != this.source) {
			this.source = source;
			this.body = new CheckpointInputStream(source, this::abandon);
		}
		return this.body;
	}

	/**
	 * True if asking for the body may read all of it. Spring's own responses stream,
	 * except for its buffering wrapper; of any other, nothing is known.
	 */
	private boolean mayBuffer() {
		Class<?> type = this.delegate.getClass();
		return !type.getPackageName().equals(ClientHttpResponse.class.getPackageName())
				|| type.getName().contains("Buffering");
	}

	@Override
	public void close() {
		if (this.closed) {
			return;
		}
		this.closed = true;
		this.delegate.close();
		try {
			Checkpoints.pass();
		}
		catch (CancellationException ex) {
			// The exchange is complete, and the thread stays interrupted.
		}
	}

	static InterruptedIOException interrupted(CancellationException cause) {
		InterruptedIOException failure = new InterruptedIOException(
				"Interrupted while the task was paused at a checkpoint");
		failure.initCause(cause);
		return failure;
	}

	/** Closes the response after a cancelled pause, and returns what to throw. */
	InterruptedIOException abandon(CancellationException cause) {
		InterruptedIOException failure = interrupted(cause);
		this.closed = true;
		try {
			// Otherwise closing the response would first read the rest of the body.
			if (this.source != null) {
				this.source.close();
			}
			else if (!mayBuffer()) {
				this.delegate.getBody().close();
			}
		}
		catch (IOException ex) {
			failure.addSuppressed(ex);
		}
		finally {
			this.delegate.close();
		}
		return failure;
	}

}
