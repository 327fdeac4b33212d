package io.github.backpressure.internal.adapter.http;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

import io.github.backpressure.internal.adapter.proxy.Checkpointed;
import io.github.backpressure.internal.adapter.proxy.Proxies;
import org.jspecify.annotations.Nullable;

import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/**
 * Stands in for a {@link RestClient} or its builder, and for each that is derived from
 * it. The request factory is wrapped when a client is built, so whichever was set last
 * has the checkpoints.
 */
public record RestClients(Object target) implements InvocationHandler {

	/** Wraps the factory that a builder has now, for a builder that is not a bean. */
	public static void customize(RestClient.Builder builder) {
		ClientHttpRequestFactory factory = FactoryField.BUILDER.isIn(builder) ? FactoryField.BUILDER.read(builder)
				: null;
		if (factory != null) {
			builder.requestFactory(CheckpointRequestFactory.around(factory));
		}
	}

	/** Returns anything but Spring's own client or builder as it is. */
	static Object withCheckpoints(Object object) {
		if (FactoryField.BUILDER.isIn(object)) {
			return proxy(RestClient.Builder.class, object);
		}
		ClientHttpRequestFactory factory = FactoryField.CLIENT.isIn(object) ? FactoryField.CLIENT.read(object) : null;
		if (factory == null) {
			return object;
		}
		return proxy(RestClient.class, (factory instanceof Checkpointed) ? object
				: ((RestClient) object).mutate().requestFactory(CheckpointRequestFactory.around(factory)).build());
	}

	private static Object proxy(Class<?> type, Object target) {
		return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] { type }, new RestClients(target));
	}

	@Override
	@SuppressWarnings("ReferenceEquality")
	public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		if (method.getName().equals("equals") && args != null && args[0] == proxy) {
			return true;
		}
		Object result = Proxies.forward(this.target, method, args);
		if (result == this.target) {
			return proxy;
		}
		return (result instanceof RestClient || result instanceof RestClient.Builder) ? withCheckpoints(result)
				: result;
	}

}
