package io.github.backpressure.internal.adapter.http;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

import io.github.backpressure.internal.adapter.proxy.Proxies;

import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/** Gives checkpoints to the beans that are Spring's HTTP clients, or builders of them. */
public final class HttpClientPostProcessor implements SmartInstantiationAwareBeanPostProcessor, Ordered {

	/** Spring plans to remove it. */
	private static final boolean REST_TEMPLATE = ClassUtils.isPresent("org.springframework.web.client.RestTemplate",
			HttpClientPostProcessor.class.getClassLoader());

	/** The clients and builders as they were created, until they are initialized. */
	private final Set<Object> originals = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

	private final boolean enabled;

	public HttpClientPostProcessor(boolean enabled) {
		this.enabled = enabled;
	}

	public boolean enabled() {
		return this.enabled;
	}

	@Override
	public int getOrder() {
		return LOWEST_PRECEDENCE;
	}

	/** Ahead of time, this generates the proxy class that a native image needs. */
	@Override
	public Class<?> determineBeanType(Class<?> type, String name) {
		return (this.enabled && RestTemplates.BUILDERS.contains(type.getName())) ? Proxies.subclass(type) : type;
	}

	@Override
	public Object postProcessBeforeInitialization(Object bean, String name) {
		if (this.enabled && isRestClient(bean)) {
			this.originals.add(bean);
		}
		return bean;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (!this.enabled) {
			return bean;
		}
		if (!isRestClient(bean)) {
			return REST_TEMPLATE ? RestTemplates.withCheckpoints(bean) : bean;
		}
		if (this.originals.remove(bean)) {
			return RestClients.withCheckpoints(bean);
		}
		// Whoever replaced it, as a test does with a spy, may need this very object.
		FactoryField field = FactoryField.CLIENT.isIn(bean) ? FactoryField.CLIENT : FactoryField.BUILDER;
		field.wrap(bean, CheckpointRequestFactory::around);
		return bean;
	}

	private static boolean isRestClient(Object bean) {
		return FactoryField.CLIENT.isIn(bean) || FactoryField.BUILDER.isIn(bean);
	}

}
