package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.net.URI;

import io.github.backpressure.internal.adapter.proxy.Checkpointed;
import io.github.backpressure.internal.adapter.proxy.Proxies;

import org.springframework.http.HttpMethod;
import org.springframework.http.client.AbstractClientHttpRequestFactoryWrapper;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;

/** Gives a task requests with checkpoints, and other threads the factory's own. */
final class CheckpointRequestFactory extends AbstractClientHttpRequestFactoryWrapper implements Checkpointed {

	private CheckpointRequestFactory(ClientHttpRequestFactory delegate) {
		super(delegate);
	}

	static ClientHttpRequestFactory around(ClientHttpRequestFactory factory) {
		return (factory instanceof Checkpointed) ? factory : new CheckpointRequestFactory(factory);
	}

	/** Keeps the class if it can, since applications cast a template's factory. */
	static ClientHttpRequestFactory aroundSameClass(ClientHttpRequestFactory factory) {
		if (factory instanceof Checkpointed) {
			return factory;
		}
		Object proxy = Proxies.ofSameClass(factory, (call) -> {
			Object result = call.proceed();
			return (result instanceof ClientHttpRequest request) ? CheckpointRequest.around(request, factory) : result;
		});
		return (proxy != null) ? (ClientHttpRequestFactory) proxy : around(factory);
	}

	@Override
	protected ClientHttpRequest createRequest(URI uri, HttpMethod method, ClientHttpRequestFactory delegate)
			throws IOException {
		return CheckpointRequest.around(delegate.createRequest(uri, method), delegate);
	}

}
