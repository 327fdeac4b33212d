package io.github.backpressure.internal.adapter.http;

import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.util.function.Function;

import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;

/**
 * The private field in which one of Spring's classes keeps its request factory. None of
 * them has a plain getter, and the only other way in, an interceptor, buffers every
 * upload.
 */
enum FactoryField {

	CLIENT("org.springframework.web.client.DefaultRestClient", "clientRequestFactory"),

	BUILDER("org.springframework.web.client.DefaultRestClientBuilder", "requestFactory"),

	TEMPLATE("org.springframework.http.client.support.HttpAccessor", "requestFactory"),

	/** A template's cache of its factory inside its interceptors. */
	INTERCEPTING("org.springframework.http.client.support.InterceptingHttpAccessor", "interceptingRequestFactory");

	private static final RateLimitedLogger log = RateLimitedLogger.once(FactoryField.class);

	final String owner;

	final String field;

	FactoryField(String owner, String field) {
		this.owner = owner;
		this.field = field;
	}

	/** True unless the object is another implementation, such as a mock. */
	boolean isIn(Object object) {
		return object.getClass().getName().equals(this.owner);
	}

	@Nullable ClientHttpRequestFactory read(Object object) {
		return wrap(object, null);
	}

	/**
	 * Replaces the factory, if there is one, without a call that a spy would record.
	 * @return the factory that the object had
	 */
	@Nullable ClientHttpRequestFactory wrap(Object object,
			@Nullable Function<ClientHttpRequestFactory, @Nullable ClientHttpRequestFactory> wrapper) {
		try {
			Field field = ClassUtils.forName(this.owner, RestClient.class.getClassLoader())
				.getDeclaredField(this.field);
			field.setAccessible(true);
			ClientHttpRequestFactory factory = (ClientHttpRequestFactory) field.get(object);
			if (factory != null && wrapper != null) {
				field.set(object, wrapper.apply(factory));
			}
			return factory;
		}
		catch (ReflectiveOperationException | RuntimeException ex) {
			log.log(Level.WARNING,
					() -> "HTTP clients get no checkpoints on this version of Spring; add a CheckpointInterceptor to those that tasks use",
					ex);
			return null;
		}
	}

}
