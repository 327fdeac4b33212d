package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.io.OutputStream;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.StoppableTask;
import io.github.backpressure.internal.engine.ServiceCall;

import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/** A task's request. It streams its body if the request inside it does. */
class CheckpointRequest extends HttpRequestWrapper implements ClientHttpRequest {

	private final ClientHttpRequest delegate;

	private CheckpointRequest(ClientHttpRequest delegate) {
		super(delegate);
		this.delegate = delegate;
	}

	static ClientHttpRequest around(ClientHttpRequest request) {
		StoppableTask.refuseIfStopped();
		if (GatedTask.current() == null && ServiceCall.to(request.getURI()) == null) {
			return request;
		}
		return (request instanceof StreamingHttpOutputMessage message) ? new Streaming(request, message)
				: new CheckpointRequest(request);
	}

	@Override
	public ClientHttpResponse execute() throws IOException {
		return GuardedExchange.execute(this.delegate, this.delegate::execute);
	}

	@Override
	public OutputStream getBody() throws IOException {
		return this.delegate.getBody();
	}

	private static final class Streaming extends CheckpointRequest implements StreamingHttpOutputMessage {

		private final StreamingHttpOutputMessage message;

		Streaming(ClientHttpRequest request, StreamingHttpOutputMessage message) {
			super(request);
			this.message = message;
		}

		@Override
		public void setBody(Body body) {
			this.message.setBody(body);
		}

	}

}
