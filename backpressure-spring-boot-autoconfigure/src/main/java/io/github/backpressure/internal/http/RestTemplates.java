package io.github.backpressure.internal.http;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

import io.github.backpressure.internal.proxy.Proxies;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.client.RestTemplate;

/** Gives checkpoints to a {@link RestTemplate}, and to those from Boot's builder. */
@SuppressWarnings("removal")
final class RestTemplates {

	/** Where Boot 4 and Boot 3.5 keep the builder and its customizer. */
	static final List<String> PACKAGES = List.of("org.springframework.boot.restclient",
			"org.springframework.boot.web.client");

	static final String BUILDER = ".RestTemplateBuilder";

	static final String CUSTOMIZER = ".RestTemplateCustomizer";

	private RestTemplates() {
	}

	/** Returns any other bean as it is. */
	static Object withCheckpoints(Object bean) {
		if (bean instanceof RestTemplate template) {
			customize((AopProxyUtils.getSingletonTarget(bean) instanceof RestTemplate target) ? target : template);
			return bean;
		}
		Class<?> type = bean.getClass();
		return (type.getName().endsWith(BUILDER) && PACKAGES.contains(type.getPackageName())) ? withCustomizer(bean)
				: bean;
	}

	private static void customize(RestTemplate template) {
		ClientHttpRequestFactory factory = FactoryField.TEMPLATE.read(template);
		if (factory != null) {
			template.setRequestFactory(CheckpointRequestFactory.aroundSameClass(factory));
		}
	}

	/** Customizers run after the builder has set the request factory. */
	private static Object withCustomizer(Object builder) {
		Class<?> type = builder.getClass();
		Class<?> customizerType = ClassUtils.resolveClassName(type.getPackageName() + CUSTOMIZER,
				type.getClassLoader());
		Object identity = new Object();
		Object customizer = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] { customizerType },
				(proxy, method, args) -> {
					if (method.getDeclaringClass() == Object.class) {
						return Proxies.forward(identity, method, args);
					}
					customize((RestTemplate) args[0]);
					return null;
				});
		Method add = ClassUtils.getMethod(type, "additionalCustomizers", Collection.class);
		return Objects.requireNonNull(ReflectionUtils.invokeMethod(add, builder, List.of(customizer)));
	}

}
