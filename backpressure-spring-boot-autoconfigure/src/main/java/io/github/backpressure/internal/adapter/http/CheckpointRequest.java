package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.StoppableTask;
import io.github.backpressure.internal.engine.ServiceCall;
import org.jspecify.annotations.Nullable;

import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/** A task's request. It streams its body if the request inside it does. */
class CheckpointRequest extends HttpRequestWrapper implements ClientHttpRequest {

	private final ClientHttpRequest delegate;

	private final ClientHttpRequestFactory factory;

	/** Its body has been written, so the request cannot be made again. */
	volatile boolean written;

	private CheckpointRequest(ClientHttpRequest delegate, ClientHttpRequestFactory factory) {
		super(delegate);
		this.delegate = delegate;
		this.factory = factory;
	}

	/** Wraps a request that the given factory, which has no checkpoints, has made. */
	static ClientHttpRequest around(ClientHttpRequest request, ClientHttpRequestFactory factory) {
		StoppableTask.refuseIfStopped();
		if (GatedTask.current() == null && ServiceCall.to(request.getURI()) == null) {
			return request;
		}
		return (request instanceof StreamingHttpOutputMessage message) ? new Streaming(request, factory, message)
				: new CheckpointRequest(request, factory);
	}

	@Override
	public ClientHttpResponse execute() throws IOException {
		GatedTask task = GatedTask.current();
		FullPool pool = (task != null) ? new FullPool(task, getMethod()) : null;
		for (ClientHttpRequest attempt = this.delegate;; attempt = copy()) {
			try {
				return GuardedExchange.execute(attempt, attempt::execute);
			}
			catch (IOException ex) {
				if (pool == null || this.written || !pool.mayRepeat(ex, streamsBody())) {
					throw ex;
				}
			}
			awaitNextAttempt();
		}
	}

	private static void awaitNextAttempt() throws InterruptedIOException {
		try {
			Thread.sleep(FullPool.DELAY.toMillis());
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new InterruptedIOException("Interrupted while the task waited for a connection of its client");
		}
		StoppableTask.refuseIfStopped();
	}

	/** A request that was executed again would repeat its headers. */
	ClientHttpRequest copy() throws IOException {
		ClientHttpRequest copy = this.factory.createRequest(getURI(), getMethod());
		getHeaders().forEach(copy.getHeaders()::put);
		copy.getAttributes().putAll(getAttributes());
		return copy;
	}

	/** Returns whether it has a body that the client writes only when it sends it. */
	boolean streamsBody() {
		return false;
	}

	@Override
	public OutputStream getBody() throws IOException {
		this.written = true;
		return this.delegate.getBody();
	}

	private static final class Streaming extends CheckpointRequest implements StreamingHttpOutputMessage {

		private final StreamingHttpOutputMessage message;

		private @Nullable Body body;

		Streaming(ClientHttpRequest request, ClientHttpRequestFactory factory, StreamingHttpOutputMessage message) {
			super(request, factory);
			this.message = message;
		}

		@Override
		public void setBody(Body body) {
			this.body = new Body() {

				@Override
				public void writeTo(OutputStream out) throws IOException {
					Streaming.this.written = true;
					body.writeTo(out);
				}

				@Override
				public boolean repeatable() {
					return body.repeatable();
				}

			};
			this.message.setBody(this.body);
		}

		@Override
		boolean streamsBody() {
			return this.body != null;
		}

		@Override
		ClientHttpRequest copy() throws IOException {
			ClientHttpRequest copy = super.copy();
			if (this.body != null) {
				((StreamingHttpOutputMessage) copy).setBody(this.body);
			}
			return copy;
		}

	}

}
