package io.github.backpressure.autoconfigure;

import java.util.Map;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.dispatch.QueueBuilder;
import org.jspecify.annotations.Nullable;

/** Gives the builder of an executor or a channel its configured transport. */
record QueueConfigurer(BackpressureConfiguration configuration, Admission admission, PlugIns plugIns) {

	/** Configures a builder; without a definition, it keeps its own settings. */
	void configure(QueueBuilder<?> builder, @Nullable QueueDefinition definition) {
		builder.admission(this.admission);
		if (definition == null) {
			return;
		}
		try {
			builder.settings(definition.settings());
		}
		catch (InvalidSettingException ex) {
			throw this.configuration.invalid(definition.name(), ex.getSetting(), ex.getProblem());
		}
		if (definition.strategy() != null) {
			builder.strategy(definition.strategy(), strategy(definition.name(), definition.strategy()));
		}
	}

	private ConstraintStrategyFactory strategy(String queue, String name) {
		Map<String, ConstraintStrategyFactory> strategies = this.plugIns.strategies();
		ConstraintStrategyFactory strategy = strategies.get(name);
		if (strategy == null) {
			this.configuration.reportMissing(this.configuration.invalid(queue, "strategy",
					"must be one of %s, or the name of a ConstraintStrategy or ConstraintStrategyFactory bean, but is '%s'"
						.formatted(String.join(", ", strategies.keySet()), name)),
					null);
			return ConstraintStrategies.predictive();
		}
		return strategy;
	}

}
