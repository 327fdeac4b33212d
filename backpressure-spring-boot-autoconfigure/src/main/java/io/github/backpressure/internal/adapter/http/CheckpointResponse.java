package io.github.backpressure.internal.adapter.http;

import java.io.ByteArrayInputStream;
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

	/** Volatile, as the task may pause while another thread reads the body. */
	private volatile @Nullable Spool spool;

	private final Runnable stopWatching;

	private boolean closed;

	CheckpointResponse(ClientHttpResponse delegate, GatedTask task) {
		this.delegate = delegate;
		PauseWatch watch = new PauseWatch(task);
		this.stopWatching = task.onPause(() -> {
			Spool spool = (this.spool != null || mayBuffer()) ? this.spool : openEarly();
			if (spool != null) {
				watch.onPause(spool);
			}
		});
	}

	private @Nullable Spool openEarly() {
		try {
			open(this.delegate.getBody());
		}
		catch (IOException | RuntimeException ex) {
			// The task meets the same failure when it asks for the body.
		}
		return this.spool;
	}

	@SuppressWarnings("ReferenceEquality")
	private synchronized InputStream open(InputStream source) {
		// A buffered response gives a new stream each time.
		if (this.body == null || source != this.source) {
			this.source = source;
			Spool spool = (source instanceof ByteArrayInputStream) ? null : new Spool(source, Spool.MAX_BYTES);
			this.spool = spool;
			this.body = new CheckpointInputStream((spool != null) ? spool : source, this::abandon);
		}
		return this.body;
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
	public InputStream getBody() throws IOException {
		// Some responses wrap their one stream anew for each caller.
		if (this.spool != null && this.body != null && !mayBuffer()) {
			return this.body;
		}
		GatedTask task = GatedTask.current();
		InputStream source;
		try {
			source = (task != null && this.body == null && mayBuffer())
					? task.await(Wait.RESULT, this.delegate::getBody) : this.delegate.getBody();
		}
		catch (CancellationException ex) {
			throw abandon(ex);
		}
		return open(source);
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
		if (!leaveToReceiver()) {
			this.delegate.close();
		}
		try {
			Checkpoints.pass();
		}
		catch (CancellationException ex) {
			// The exchange is complete, and the thread stays interrupted.
		}
	}

	/**
	 * Ends spooling, and returns true if the receiving thread will close the response.
	 */
	private boolean leaveToReceiver() {
		this.stopWatching.run();
		Spool spool = this.spool;
		if (spool == null || !spool.discard(() -> {
			spool.closeSource();
			this.delegate.close();
		})) {
			return false;
		}
		// Before Java 20 this client's reads ignore interrupts, but any thread may close.
		if (this.delegate.getClass().getSimpleName().equals("JdkClientHttpResponse")) {
			spool.closeSource();
		}
		return true;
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
		if (leaveToReceiver()) {
			return failure;
		}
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
