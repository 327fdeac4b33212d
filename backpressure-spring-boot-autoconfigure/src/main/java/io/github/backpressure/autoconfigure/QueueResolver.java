package io.github.backpressure.autoconfigure;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.internal.support.Loads;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/**
 * Resolves one queue's settings: its own, else the defaults, else its type's. An
 * inherited setting gives way where it conflicts with one of the executor's own.
 */
record QueueResolver(ExecutorProperties own, ExecutorProperties defaults) {

	/**
	 * Resolves a channel's settings, which inherit nothing.
	 * @throws InvalidSettingException if a setting cannot work
	 */
	static QueueDefinition resolve(String name, ChannelProperties channel) {
		ExecutorProperties own = channel.asExecutor();
		try {
			return new QueueResolver(own, own).resolve(name);
		}
		catch (InvalidSettingException ex) {
			boolean respelled = channel.concurrency() != null && ex.getSetting().equals("max-concurrency");
			throw respelled ? new InvalidSettingException("concurrency", ex.getProblem()) : ex;
		}
	}

	/**
	 * Resolves an executor's settings.
	 * @throws InvalidSettingException if a setting cannot work
	 */
	QueueDefinition resolve(String name) {
		boolean gated = value(ExecutorProperties::type).map(QueueType.RESOURCE_CONSTRAINING::equals)
			.orElse(asksForGate(this.own) || asksForGate(this.defaults));
		if (!gated && StringUtils.hasText(this.own.strategy())) {
			throw new InvalidSettingException("strategy",
					"has no effect on an elastic queue; remove it, or set 'type' to resource-constraining");
		}
		QueueSettings.Builder builder = gated ? QueueSettings.resourceConstraining() : QueueSettings.elastic();
		for (ExecutorProperties properties : gated ? List.of(this.defaults, this.own) : List.of(this.own)) {
			properties.thresholds().forEach((resource, load) -> setThreshold(builder, resource, load));
		}
		for (QueueSetting<?> setting : QueueSetting.ALL) {
			setting.apply(this.own, inherits(setting.name(), gated) ? this.defaults : this.own, builder);
		}
		if (this.own.maxConcurrency() == null && this.defaults.maxConcurrency() != null) {
			builder.maxConcurrency(shrink(this.defaults.maxConcurrency()));
		}
		if (gated && this.own.minConcurrency() == null && this.defaults.minConcurrency() != null) {
			builder.minConcurrency(shrink(this.defaults.minConcurrency()));
		}
		if (gated && this.own.baselineConcurrency() == null && this.defaults.baselineConcurrency() != null) {
			// It is inherited last, as it must fit whatever the maximum came to.
			builder
				.baselineConcurrency(Math.min(this.defaults.baselineConcurrency(), builder.build().maxConcurrency()));
		}
		QueueSettings settings = builder.build();
		if (Boolean.TRUE.equals(this.own.sharedRate()) && !settings.hasRate()) {
			throw new InvalidSettingException("shared-rate", "has no effect without a 'rate' or a 'per-key.rate'");
		}
		return new QueueDefinition(name, settings,
				gated ? value(ExecutorProperties::strategy).orElse(ConstraintStrategies.DEFAULT) : null,
				value(ExecutorProperties::propagateContext).orElse(false),
				value(ExecutorProperties::synchronous).orElse(false),
				value(ExecutorProperties::sharedRate).orElse(false));
	}

	private static boolean asksForGate(ExecutorProperties properties) {
		return !properties.thresholds().isEmpty() || StringUtils.hasText(properties.strategy());
	}

	private boolean inherits(String setting, boolean gated) {
		boolean gatedByChoice = gated && (this.own.type() != null || asksForGate(this.own));
		boolean hasOwnLimit = Stream.of(this.own.rate(), this.own.perKey().rate(), this.own.perKey().maxConcurrency())
			.anyMatch((limit) -> StringUtils.hasText(limit) && !QueueSetting.NONE.equalsIgnoreCase(limit));
		return switch (setting) {
			case "min-concurrency", "observe-only" -> gated;
			case "baseline-concurrency" -> false;
			case "overflow" -> !(gatedByChoice || hasOwnLimit) || this.defaults.overflow() != Overflow.CALLER_RUNS;
			default -> true;
		};
	}

	/** Fits an inherited concurrency within the executor's own bounds. */
	private int shrink(int inherited) {
		return Math.min(Math.min(inherited, Objects.requireNonNullElse(this.own.capacity(), inherited)),
				Objects.requireNonNullElse(this.own.maxConcurrency(), inherited));
	}

	private static void setThreshold(QueueSettings.Builder builder, String resource, String load) {
		if (QueueSetting.NONE.equalsIgnoreCase(load)) {
			builder.noThreshold(resource);
			return;
		}
		try {
			builder.threshold(resource, Loads.parse(load));
		}
		catch (IllegalArgumentException ex) {
			throw new InvalidSettingException("thresholds." + resource,
					"must be above 0 and at most 1, as in 0.8 or 80%, or none, but is '" + load + "'");
		}
	}

	private <T> Optional<T> value(Function<ExecutorProperties, @Nullable T> property) {
		T value = property.apply(this.own);
		value = ObjectUtils.isEmpty(value) ? property.apply(this.defaults) : value;
		return ObjectUtils.isEmpty(value) ? Optional.empty() : Optional.ofNullable(value);
	}

}
