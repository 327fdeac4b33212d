package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.internal.Loads;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/**
 * Resolves one queue's settings: its own, else the defaults, else its type's. An
 * inherited setting gives way where it conflicts with one of the executor's own.
 */
final class QueueResolver {

	private static final String NONE = "none";

	private final ExecutorProperties own;

	private final ExecutorProperties defaults;

	QueueResolver(ExecutorProperties own, ExecutorProperties defaults) {
		this.own = own;
		this.defaults = defaults;
	}

	/**
	 * Returns the definition.
	 * @throws InvalidSettingException if a setting cannot work
	 */
	QueueDefinition resolve(String name) {
		QueueType type = Objects.requireNonNullElse(value(ExecutorProperties::type),
				(asksForGate(this.own) || asksForGate(this.defaults)) ? QueueType.RESOURCE_CONSTRAINING
						: QueueType.ELASTIC);
		boolean gated = type == QueueType.RESOURCE_CONSTRAINING;
		QueueSettings.Builder builder = gated ? QueueSettings.resourceConstraining() : QueueSettings.elastic();
		// An elastic executor is given only its own, which QueueSettings then rejects.
		for (ExecutorProperties properties : gated ? List.of(this.defaults, this.own) : List.of(this.own)) {
			properties.thresholds().forEach((resource, load) -> setThreshold(builder, resource, load));
			set(properties.observeOnly(), builder::observeOnly);
		}
		if (!gated && StringUtils.hasText(this.own.strategy())) {
			throw new InvalidSettingException("strategy",
					"has no effect on an elastic queue; remove it, or set 'type' to resource-constraining");
		}
		setSizes(builder, gated);
		set(overflow(gated), builder::overflow);
		set(value(ExecutorProperties::blockTimeout), builder::blockTimeout);
		set(value(ExecutorProperties::order), builder::order);
		set(value(ExecutorProperties::virtualThreads), builder::virtualThreads);
		set(value((properties) -> properties.shutdown().mode()), builder::shutdownMode);
		set(value((properties) -> properties.shutdown().timeout()), builder::shutdownTimeout);
		set(value(ExecutorProperties::deadline), (deadline) -> builder.deadline(parseDeadline(deadline)));
		String strategy = Objects.requireNonNullElse(value(ExecutorProperties::strategy), ConstraintStrategies.DEFAULT);
		return new QueueDefinition(name, builder.build(), gated ? strategy : null,
				Boolean.TRUE.equals(value(ExecutorProperties::propagateContext)));
	}

	private static boolean asksForGate(ExecutorProperties properties) {
		return !properties.thresholds().isEmpty() || StringUtils.hasText(properties.strategy());
	}

	private void setSizes(QueueSettings.Builder builder, boolean gated) {
		set(value(ExecutorProperties::capacity), builder::capacity);
		set(this.defaults.maxConcurrency(), (max) -> builder.maxConcurrency(shrink(max, this.own.capacity())));
		set(this.own.maxConcurrency(), builder::maxConcurrency);
		set(gated ? this.defaults.minConcurrency() : null,
				(min) -> builder.minConcurrency(shrink(shrink(min, this.own.capacity()), this.own.maxConcurrency())));
		set(this.own.minConcurrency(), builder::minConcurrency);
	}

	private static int shrink(int inherited, @Nullable Integer bound) {
		return (bound != null) ? Math.min(inherited, bound) : inherited;
	}

	private @Nullable Overflow overflow(boolean gated) {
		boolean gatedByChoice = gated && (this.own.type() != null || asksForGate(this.own));
		return (gatedByChoice && this.defaults.overflow() == Overflow.CALLER_RUNS) ? this.own.overflow()
				: value(ExecutorProperties::overflow);
	}

	private static void setThreshold(QueueSettings.Builder builder, String resource, String load) {
		if (NONE.equalsIgnoreCase(load)) {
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

	private static @Nullable Duration parseDeadline(String deadline) {
		try {
			return NONE.equalsIgnoreCase(deadline) ? null : DurationStyle.detectAndParse(deadline);
		}
		catch (IllegalArgumentException ex) {
			throw new InvalidSettingException("deadline",
					"must be %s, or none, but is '%s'".formatted(PropertyBinder.choices(Duration.class), deadline));
		}
	}

	private <T> @Nullable T value(Function<ExecutorProperties, @Nullable T> setting) {
		T value = setting.apply(this.own);
		value = ObjectUtils.isEmpty(value) ? setting.apply(this.defaults) : value;
		return ObjectUtils.isEmpty(value) ? null : value;
	}

	private static <T> void set(@Nullable T value, Consumer<T> setter) {
		if (value != null) {
			setter.accept(value);
		}
	}

}
