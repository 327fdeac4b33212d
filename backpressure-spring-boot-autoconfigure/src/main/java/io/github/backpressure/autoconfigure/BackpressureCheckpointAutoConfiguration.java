package io.github.backpressure.autoconfigure;

import io.github.backpressure.QueueType;
import io.github.backpressure.internal.adapter.agent.CheckpointAgent;
import io.github.backpressure.internal.adapter.async.RetryPostProcessor;
import io.github.backpressure.internal.adapter.http.ApacheRetryAfter;
import io.github.backpressure.internal.adapter.http.HttpClientPostProcessor;
import io.github.backpressure.internal.adapter.http.HttpHints;
import io.github.backpressure.internal.adapter.http.RestClients;
import io.github.backpressure.internal.adapter.http.WebClientPostProcessor;
import io.github.backpressure.internal.adapter.jdbc.DataSourcePostProcessor;
import io.github.backpressure.internal.adapter.jdbc.JdbcHints;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.restclient.RestClientCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;

/**
 * Auto-configuration for checkpoints in data sources and HTTP clients. Whether to wrap
 * them is decided when the application starts, so that processing ahead of time freezes
 * no setting.
 */
@AutoConfiguration(after = BackpressureAutoConfiguration.class)
@Conditional(OnEnabledCondition.class)
public final class BackpressureCheckpointAutoConfiguration {

	private static final Log logger = LogFactory.getLog(BackpressureCheckpointAutoConfiguration.class);

	/** A channel is built after the beans that it uses, too late to wrap them. */
	@Bean
	SmartInitializingSingleton backpressureCheckpointCheck(ConfigurableListableBeanFactory beanFactory,
			Environment environment) {
		BackpressureConfiguration configuration = EarlyConfiguration.of(beanFactory, environment);
		return () -> {
			if (configuration.properties().checkpoints().enabled() && !EarlyConfiguration.wrapsClients(configuration)) {
				beanFactory.getBeanProvider(QueueRegistry.class).ifAvailable((queues) -> queues.subscribe((queue) -> {
					if (queue.settings().type() == QueueType.RESOURCE_CONSTRAINING) {
						logger.warn(
								"Queue '%s' is resource-constraining only in code, so data sources and HTTP clients have no checkpoints. Set its 'type' under 'backpressure.channels' or 'backpressure.executors'."
									.formatted(queue.name()));
					}
					else if (queue.settings().timeout() != null) {
						logger.warn(
								"Queue '%s' has its timeout only in code, so the timeout cannot cancel a statement or prevent a commit. Set its 'timeout' under 'backpressure.channels' or 'backpressure.executors'."
									.formatted(queue.name()));
					}
				}));
			}
		};
	}

	private static boolean wanted(ConfigurableListableBeanFactory beanFactory, Environment environment) {
		return EarlyConfiguration.wrapsClients(EarlyConfiguration.of(beanFactory, environment));
	}

	@Bean
	@Lazy(false)
	DisposableBean backpressureCheckpointAgent(ConfigurableListableBeanFactory beanFactory, Environment environment) {
		var checkpoints = EarlyConfiguration.of(beanFactory, environment).properties().checkpoints();
		if (!checkpoints.enabled() || !checkpoints.agent()) {
			return () -> {
			};
		}
		CheckpointAgent.acquire();
		return CheckpointAgent::release;
	}

	@Bean
	static RetryPostProcessor backpressureRetryPostProcessor() {
		return new RetryPostProcessor();
	}

	@Bean
	@ConditionalOnClass(name = "javax.sql.DataSource")
	@ImportRuntimeHints(JdbcHints.class)
	static DataSourcePostProcessor backpressureDataSourcePostProcessor(ConfigurableListableBeanFactory beanFactory,
			Environment environment) {
		return new DataSourcePostProcessor(beanFactory, wanted(beanFactory, environment));
	}

	@Bean
	@ConditionalOnClass(name = "javax.sql.DataSource")
	static DataSourcePostProcessor.Replacements backpressureReplacedPoolPostProcessor(DataSourcePostProcessor first) {
		return new DataSourcePostProcessor.Replacements(first);
	}

	@Bean
	@ConditionalOnClass(name = "org.springframework.web.client.RestClient")
	@ImportRuntimeHints(HttpHints.class)
	static HttpClientPostProcessor backpressureHttpClientPostProcessor(ConfigurableListableBeanFactory beanFactory,
			Environment environment) {
		return new HttpClientPostProcessor(
				EarlyConfiguration.wrapsHttpClients(EarlyConfiguration.of(beanFactory, environment)));
	}

	@Bean
	@ConditionalOnClass(name = { "org.apache.hc.client5.http.impl.classic.HttpClientBuilder",
			"org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder",
			"org.springframework.web.client.RestClient" })
	static ApacheRetryAfter backpressureApacheRetryAfter(ConfigurableListableBeanFactory beanFactory,
			Environment environment) {
		return new ApacheRetryAfter(
				EarlyConfiguration.wrapsHttpClients(EarlyConfiguration.of(beanFactory, environment)));
	}

	@Bean
	@ConditionalOnClass(name = "org.springframework.web.reactive.function.client.WebClient")
	static WebClientPostProcessor backpressureWebClientPostProcessor(ConfigurableListableBeanFactory beanFactory,
			Environment environment) {
		return new WebClientPostProcessor(
				EarlyConfiguration.wrapsHttpClients(EarlyConfiguration.of(beanFactory, environment)));
	}

	/**
	 * Boot 4 makes the clients of HTTP service interfaces from builders that are not
	 * beans.
	 */
	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.boot.restclient.RestClientCustomizer")
	static class HttpServices {

		@Bean
		RestClientCustomizer backpressureRestClientCustomizer(ConfigurableListableBeanFactory beanFactory,
				Environment environment) {
			return EarlyConfiguration.wrapsHttpClients(EarlyConfiguration.of(beanFactory, environment))
					? RestClients::customize : (builder) -> {
					};
		}

	}

	/** A group of HTTP services may set a request factory of its own. */
	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer")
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
