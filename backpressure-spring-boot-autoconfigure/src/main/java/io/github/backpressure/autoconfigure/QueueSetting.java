package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.Function;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.Labelled;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Rate;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.StringUtils;

/**
 * Joins a property to its component of {@link QueueSettings}. A line in {@link #ALL}
 * makes a setting inherited, logged at start-up and applied after a refresh.
 *
 * @param <T> the type of the value
 * @param name the key of the property, below the queue's name
 * @param property reads the property, which is null if it is left out
 * @param getter reads the setting
 * @param setter writes the setting
 */
record QueueSetting<T>(String name, Function<ExecutorProperties, @Nullable T> property,
		Function<QueueSettings, T> getter, BiConsumer<QueueSettings.Builder, T> setter) {

	/** The value that unsets an inherited setting. */
	static final String NONE = "none";

	private static final String RATES = "a whole number of starts, 1 or more, for each second, minute or hour, as in 50/s, 100/m or 5000/h";

	static final List<QueueSetting<?>> ALL = List.of(
			new QueueSetting<>("capacity", ExecutorProperties::capacity, QueueSettings::capacity,
					QueueSettings.Builder::capacity),
			new QueueSetting<>("max-concurrency", ExecutorProperties::maxConcurrency, QueueSettings::maxConcurrency,
					QueueSettings.Builder::maxConcurrency),
			new QueueSetting<>("min-concurrency", ExecutorProperties::minConcurrency, QueueSettings::minConcurrency,
					QueueSettings.Builder::minConcurrency),
			new QueueSetting<>("baseline-concurrency", ExecutorProperties::baselineConcurrency,
					QueueSettings::baselineConcurrency, QueueSettings.Builder::baselineConcurrency),
			new QueueSetting<>("observe-only", ExecutorProperties::observeOnly, QueueSettings::observeOnly,
					QueueSettings.Builder::observeOnly),
			new QueueSetting<>("overflow", ExecutorProperties::overflow, QueueSettings::overflow,
					QueueSettings.Builder::overflow),
			new QueueSetting<>("block-timeout", ExecutorProperties::blockTimeout, QueueSettings::blockTimeout,
					QueueSettings.Builder::blockTimeout),
			new QueueSetting<>("order", ExecutorProperties::order, QueueSettings::order, QueueSettings.Builder::order),
			optionalDuration("deadline", ExecutorProperties::deadline, QueueSettings::deadline,
					QueueSettings.Builder::deadline),
			optionalDuration("timeout", ExecutorProperties::timeout, QueueSettings::timeout,
					QueueSettings.Builder::timeout),
			optional("rate", ExecutorProperties::rate, Rate::parse, RATES, QueueSettings::rate,
					QueueSettings.Builder::rate),
			optional("per-key.max-concurrency", (properties) -> properties.perKey().maxConcurrency(), Integer::valueOf,
					"a whole number", QueueSettings::perKeyMaxConcurrency, QueueSettings.Builder::perKeyMaxConcurrency),
			optional("per-key.rate", (properties) -> properties.perKey().rate(), Rate::parse, RATES,
					QueueSettings::perKeyRate, QueueSettings.Builder::perKeyRate),
			new QueueSetting<>("virtual-threads", ExecutorProperties::virtualThreads, QueueSettings::virtualThreads,
					QueueSettings.Builder::virtualThreads),
			new QueueSetting<>("shutdown.mode", (properties) -> properties.shutdown().mode(),
					QueueSettings::shutdownMode, QueueSettings.Builder::shutdownMode),
			new QueueSetting<>("shutdown.timeout", (properties) -> properties.shutdown().timeout(),
					QueueSettings::shutdownTimeout, QueueSettings.Builder::shutdownTimeout));

	private static QueueSetting<Optional<Duration>> optionalDuration(String name,
			Function<ExecutorProperties, @Nullable String> property, Function<QueueSettings, @Nullable Duration> getter,
			BiConsumer<QueueSettings.Builder, @Nullable Duration> setter) {
		return optional(name, property, DurationStyle::detectAndParse, PropertyBinder.choices(Duration.class), getter,
				setter);
	}

	private static <V> QueueSetting<Optional<V>> optional(String name,
			Function<ExecutorProperties, @Nullable String> property, Function<String, V> parser, String choices,
			Function<QueueSettings, @Nullable V> getter, BiConsumer<QueueSettings.Builder, @Nullable V> setter) {
		return new QueueSetting<>(name, (properties) -> {
			String text = property.apply(properties);
			if (!StringUtils.hasText(text)) {
				return null;
			}
			try {
				return NONE.equalsIgnoreCase(text) ? Optional.empty() : Optional.of(parser.apply(text));
			}
			catch (IllegalArgumentException ex) {
				throw new InvalidSettingException(name, "must be %s, or none, but is '%s'".formatted(choices, text));
			}
		}, (settings) -> Optional.ofNullable(getter.apply(settings)),
				(builder, value) -> setter.accept(builder, value.orElse(null)));
	}

	/** Sets the queue's own value, else the inherited one, else nothing. */
	void apply(ExecutorProperties own, ExecutorProperties inherited, QueueSettings.Builder builder) {
		T value = this.property.apply(own);
		value = (value != null) ? value : this.property.apply(inherited);
		if (value != null) {
			this.setter.accept(builder, value);
		}
	}

	/** Sets the new value if it differs from the old one. */
	void applyChange(QueueSettings before, QueueSettings after, QueueSettings.Builder builder) {
		if (!this.getter.apply(before).equals(this.getter.apply(after))) {
			this.setter.accept(builder, this.getter.apply(after));
		}
	}

	/** Returns the settings as the log shows them. */
	static String describeAll(QueueSettings settings) {
		StringJoiner text = new StringJoiner(", ").add("type=" + settings.type().label());
		ALL.forEach((setting) -> text.add(setting.name + "=" + format(setting.getter.apply(settings))));
		return (settings.thresholds().isEmpty() ? text : text.add("thresholds=" + settings.thresholds())).toString();
	}

	private static String format(Object value) {
		if (value instanceof Optional<?> optional) {
			return optional.map(QueueSetting::format).orElse(NONE);
		}
		if (value instanceof Duration duration) {
			return (duration.toMillisPart() == 0) ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
		}
		return (value instanceof Labelled labelled) ? labelled.label() : value.toString();
	}

}
