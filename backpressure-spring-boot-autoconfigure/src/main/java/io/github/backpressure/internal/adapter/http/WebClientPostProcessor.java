package io.github.backpressure.internal.adapter.http;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.web.reactive.function.client.WebClient;

/** Gives checkpoints to the beans that are a {@link WebClient}, or a builder of one. */
public final class WebClientPostProcessor implements BeanPostProcessor {

	private static final WebClientCheckpoints FILTER = new WebClientCheckpoints();

	private final boolean enabled;

	public WebClientPostProcessor(boolean enabled) {
		this.enabled = enabled;
	}

	@Override
	public Object postProcessBeforeInitialization(Object bean, String name) {
		// A mock, or the application's own implementation, stays as it is.
		if (!this.enabled || !bean.getClass().getName().startsWith(WebClient.class.getPackageName() + ".Default")
				|| bean.getClass().getSuperclass() != Object.class) {
			return bean;
		}
		return (bean instanceof WebClient client) ? withCheckpoints(client.mutate()).build()
				: (bean instanceof WebClient.Builder builder) ? withCheckpoints(builder) : bean;
	}

	private static WebClient.Builder withCheckpoints(WebClient.Builder builder) {
		return builder.filters((filters) -> {
			filters.remove(FILTER);
			filters.add(FILTER);
		});
	}

}
