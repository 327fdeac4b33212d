package io.github.backpressure.internal.http;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;

/** Gives checkpoints to the beans that are Spring's HTTP clients, or builders of them. */
public record HttpClientPostProcessor(boolean enabled) implements BeanPostProcessor, Ordered {

	/** Spring plans to remove it. */
	private static final boolean REST_TEMPLATE = ClassUtils.isPresent("org.springframework.web.client.RestTemplate",
			HttpClientPostProcessor.class.getClassLoader());

	@Override
	public int getOrder() {
		return LOWEST_PRECEDENCE;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (!this.enabled) {
			return bean;
		}
		if (bean instanceof RestClient || bean instanceof RestClient.Builder) {
			return RestClients.withCheckpoints(bean);
		}
		return REST_TEMPLATE ? RestTemplates.withCheckpoints(bean) : bean;
	}

}
