package io.github.backpressure.autoconfigure;

import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.github.backpressure.internal.adapter.pressure.ReadinessGuard;
import io.github.backpressure.internal.adapter.web.ReactiveRefusalHandler;
import io.github.backpressure.internal.adapter.web.ServletRefusalResolver;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Auto-configuration for pushing back on HTTP clients and load balancers. */
@AutoConfiguration(after = { BackpressureAutoConfiguration.class, ApplicationAvailabilityAutoConfiguration.class },
		beforeName = { "org.springframework.boot.webflux.autoconfigure.error.ErrorWebFluxAutoConfiguration",
				"org.springframework.boot.autoconfigure.web.reactive.error.ErrorWebFluxAutoConfiguration" })
@Conditional(OnEnabledCondition.class)
@ConditionalOnBean(QueueRegistry.class)
public final class BackpressureUpstreamAutoConfiguration {

	@Bean
	@Lazy(false)
	@ConditionalOnBean(ApplicationAvailability.class)
	ReadinessGuard backpressureReadinessGuard(BackpressureProperties properties, QueueRegistry queues,
			PressureWatch watch, ApplicationAvailability availability, ApplicationEventPublisher publisher) {
		BackpressureProperties.Readiness readiness = properties.readiness();
		ReadinessGuard guard = new ReadinessGuard(watch, readiness.after(), readiness.queues(), availability,
				publisher);
		if (readiness.enabled()) {
			queues.subscribe((queue) -> guard.start());
		}
		return guard;
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(HandlerExceptionResolver.class)
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
	@Conditional(OnWebEnabledCondition.class)
	static class ServletConfiguration {

		@Bean
		@Lazy(false)
		ServletRefusalResolver backpressureRefusalResolver(BackpressureProperties properties) {
			return new ServletRefusalResolver(properties.web().retryAfter());
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
	@Conditional(OnWebEnabledCondition.class)
	static class ReactiveConfiguration {

		@Bean
		@Lazy(false)
		ReactiveRefusalHandler backpressureRefusalHandler(BackpressureProperties properties) {
			return new ReactiveRefusalHandler(properties.web().retryAfter());
		}

	}

	static class OnWebEnabledCondition extends SpringBootCondition {

		@Override
		public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
			boolean enabled = EarlyConfiguration.of(context).properties().web().enabled();
			return new ConditionOutcome(enabled, "backpressure.web.enabled is " + enabled);
		}

	}

}
