package io.github.backpressure.autoconfigure;

import io.github.backpressure.internal.adapter.actuate.BackpressureMetrics;
import io.github.backpressure.internal.adapter.actuate.Boot3HealthIndicatorFactory;
import io.github.backpressure.internal.adapter.actuate.QueuesEndpoint;
import io.github.backpressure.internal.adapter.actuate.QueuesHealth;
import io.github.backpressure.internal.adapter.actuate.ReactiveViewEndpoint;
import io.github.backpressure.internal.adapter.actuate.ServletViewEndpoint;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.github.backpressure.resource.ResourceSampler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;

/**
 * Auto-configuration for the endpoints, the health component and the meters, each only
 * when its library is present.
 */
@AutoConfiguration(after = BackpressureAutoConfiguration.class)
@ConditionalOnBean(QueueRegistry.class)
public final class BackpressureActuatorAutoConfiguration {

	@Bean
	@ConditionalOnClass(name = Boot3HealthIndicatorFactory.INDICATOR)
	@Conditional(OnHealthEnabledCondition.class)
	@ConditionalOnMissingBean(name = "backpressureHealthIndicator", search = SearchStrategy.CURRENT)
	Boot3HealthIndicatorFactory backpressureHealthIndicator(ObjectProvider<QueueRegistry> queues,
			ObjectProvider<PressureWatch> watch) {
		// Type checks create a factory bean early, so it takes nothing with it.
		return new Boot3HealthIndicatorFactory(() -> QueuesHealth.of(queues.getObject(), watch.getObject()));
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass({ Endpoint.class, ConditionalOnAvailableEndpoint.class })
	static class EndpointConfiguration {

		private static final Log logger = LogFactory.getLog(QueuesEndpoint.class);

		@Bean
		@ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
		@ConditionalOnAvailableEndpoint
		QueuesEndpoint queuesEndpoint(QueueRegistry queues) {
			return new QueuesEndpoint(queues);
		}

		@Bean
		@ConditionalOnWebApplication
		SmartInitializingSingleton backpressureEndpointHint(QueueRegistry queues, ListableBeanFactory beanFactory) {
			return () -> {
				if (!queues.all().isEmpty() && beanFactory.getBeanNamesForType(QueuesEndpoint.class).length == 0) {
					logger.info("/actuator/queues is not exposed. To see the queues, add 'queues' to "
							+ "management.endpoints.web.exposure.include");
				}
			};
		}

		@Bean
		@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
		@ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
		ServletViewEndpoint backpressureViewEndpoint(Environment environment, QueueRegistry queues,
				PressureWatch watch) {
			return new ServletViewEndpoint(environment, queues, watch);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass({ Endpoint.class, ConditionalOnAvailableEndpoint.class })
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
	static class ReactiveViewConfiguration {

		@Bean
		@ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
		ReactiveViewEndpoint backpressureViewEndpoint(Environment environment, QueueRegistry queues,
				PressureWatch watch) {
			return new ReactiveViewEndpoint(environment, queues, watch);
		}

		@Bean
		@ConditionalOnMissingBean
		@ConditionalOnAvailableEndpoint(endpoint = ReactiveViewEndpoint.class, exposure = EndpointExposure.WEB)
		ServerWebExchangeContextFilter backpressureViewExchangeFilter() {
			return new ServerWebExchangeContextFilter();
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
	@Conditional(OnHealthEnabledCondition.class)
	static class HealthConfiguration {

		@Bean
		@ConditionalOnMissingBean(name = "backpressureHealthIndicator", search = SearchStrategy.CURRENT)
		HealthIndicator backpressureHealthIndicator(QueueRegistry queues, PressureWatch watch) {
			return () -> {
				QueuesHealth health = QueuesHealth.of(queues, watch);
				return Health.status(health.status()).withDetails(health.details()).build();
			};
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(MeterRegistry.class)
	static class MetricsConfiguration {

		@Bean
		BackpressureMetrics backpressureMetrics(QueueRegistry queues, PressureWatch watch, ResourceSampler sampler) {
			BackpressureMetrics metrics = new BackpressureMetrics(queues, watch);
			queues.subscribe((queue) -> metrics.update());
			sampler.addListener(metrics::updateKinds);
			return metrics;
		}

		/** A lazy registry would miss the timings of all work before the first scrape. */
		@Bean
		SmartInitializingSingleton backpressureMetricsBinding(QueueRegistry queues, BackpressureMetrics metrics,
				ObjectProvider<MeterRegistry> registries) {
			return () -> queues.subscribe((queue) -> registries.ifUnique((registry) -> {
				// Boot binds a composite, through which timings would count twice.
				if (registries.stream()
					.noneMatch((other) -> other instanceof CompositeMeterRegistry composite
							&& composite.getRegistries().contains(registry))) {
					metrics.bindTo(registry);
				}
			}));
		}

	}

	/** Boot's own annotation for this is in a different package in each line. */
	static class OnHealthEnabledCondition extends SpringBootCondition {

		@Override
		public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
			Environment environment = context.getEnvironment();
			boolean enabled = environment.getProperty("management.health.backpressure.enabled", Boolean.class,
					environment.getProperty("management.health.defaults.enabled", Boolean.class, true));
			return new ConditionOutcome(enabled, "management.health.backpressure.enabled is " + enabled);
		}

	}

}
