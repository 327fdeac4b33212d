package io.github.backpressure.internal.adapter.http;

import java.util.List;
import java.util.Objects;

import io.github.backpressure.internal.adapter.proxy.Proxies;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.web.client.RestTemplate;

/** Gives checkpoints to a {@link RestTemplate}, and to those from Boot's builder. */
@SuppressWarnings("removal")
final class RestTemplates {

	/** The builder's name in Boot 4 and in Boot 3.5. */
	static final List<String> BUILDERS = List.of("org.springframework.boot.restclient.RestTemplateBuilder",
			"org.springframework.boot.web.client.RestTemplateBuilder");

	private RestTemplates() {
	}

	/** Returns any other object as it is. */
	static Object withCheckpoints(Object object) {
		if (object instanceof RestTemplate) {
			Object template = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(object), object);
			FactoryField.TEMPLATE.wrap(template, CheckpointRequestFactory::aroundSameClass);
			FactoryField.INTERCEPTING.wrap(template, (cached) -> null);
			return object;
		}
		if (!BUILDERS.contains(object.getClass().getName())) {
			return object;
		}
		// Each call returns a new builder, or a template that its customizers are done
		// with.
		return Objects.requireNonNullElse(Proxies.ofSameClass(object, (call) -> {
			Object result = call.proceed();
			return (result != null) ? withCheckpoints(result) : null;
		}), object);
	}

}
