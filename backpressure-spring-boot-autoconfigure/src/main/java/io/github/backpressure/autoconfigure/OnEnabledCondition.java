package io.github.backpressure.autoconfigure;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Matches unless {@code backpressure.enabled} is false. It binds the value: compared as
 * text, {@code yes} or a trailing space would switch everything off in silence.
 */
final class OnEnabledCondition extends SpringBootCondition {

	@Override
	public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
		boolean enabled = Binder.get(context.getEnvironment())
			.bind(BackpressureProperties.PREFIX + ".enabled", Boolean.class)
			.orElseGet(() -> true);
		return new ConditionOutcome(enabled, "backpressure.enabled is " + enabled);
	}

}
