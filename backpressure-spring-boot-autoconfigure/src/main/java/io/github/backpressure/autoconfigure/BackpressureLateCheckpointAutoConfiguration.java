package io.github.backpressure.autoconfigure;

import io.github.backpressure.internal.http.HttpClientPostProcessor;
import io.github.backpressure.internal.http.RestClients;
import io.github.backpressure.internal.jdbc.DataSourcePostProcessor;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;

/**
 * Auto-configuration for checkpoints in the pools and request factories that an
 * application puts in place of those that had them.
 */
@AutoConfiguration(after = BackpressureCheckpointAutoConfiguration.class)
public final class BackpressureLateCheckpointAutoConfiguration {

	@Bean
	@ConditionalOnBean(DataSourcePostProcessor.class)
	static DataSourcePostProcessor.Replacements backpressureReplacedPoolPostProcessor(DataSourcePostProcessor first) {
		return new DataSourcePostProcessor.Replacements(first);
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer")
	@ConditionalOnBean(HttpClientPostProcessor.class)
	static class HttpServiceGroups {

		@Bean
		RestClientHttpServiceGroupConfigurer backpressureHttpServiceGroupConfigurer(HttpClientPostProcessor clients) {
			return new RestClientHttpServiceGroupConfigurer() {

				@Override
				public void configureGroups(Groups<RestClient.Builder> groups) {
					if (clients.enabled()) {
						groups.forEachClient((group, builder) -> RestClients.customize(builder));
					}
				}

				@Override
				public int getOrder() {
					return Ordered.LOWEST_PRECEDENCE;
				}

			};
		}

	}

}
