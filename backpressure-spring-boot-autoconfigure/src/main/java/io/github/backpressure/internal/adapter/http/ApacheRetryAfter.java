package io.github.backpressure.internal.adapter.http;

import java.util.stream.Stream;

import io.github.backpressure.internal.engine.ServiceCall;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.http.protocol.HttpCoreContext;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.http.HttpHeaders;

/**
 * Sees {@code Retry-After} inside the Apache clients that Boot builds. Such a client
 * waits out a 429 or a 503 and calls again, so Spring sees only the second answer.
 */
public final class ApacheRetryAfter implements BeanPostProcessor {

	private final boolean enabled;

	public ApacheRetryAfter(boolean enabled) {
		this.enabled = enabled;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (this.enabled && bean instanceof HttpComponentsClientHttpRequestFactoryBuilder builder) {
			return builder.withHttpClientCustomizer((client) -> client
				.addResponseInterceptorLast((response, body, context) -> note(response, context)));
		}
		return bean;
	}

	private static void note(HttpResponse response, HttpContext context) {
		HttpRequest request = HttpCoreContext.cast(context).getRequest();
		ServiceCall call = ServiceCall.to(String.valueOf(request.getAuthority()));
		if (call != null && response.getCode() >= HttpStatus.SC_BAD_REQUEST) {
			HttpHeaders headers = new HttpHeaders();
			Stream.of(response.getHeaders()).forEach((header) -> headers.add(header.getName(), header.getValue()));
			call.retryAfter(RetryAfterHeader.read(headers));
		}
	}

}
