package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.backpressure.Labelled;
import io.github.backpressure.autoconfigure.BackpressureProperties.Meter;
import io.github.backpressure.internal.support.InvalidConfigurationException;

import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Has Boot bind the properties, and reports each mistake with the place where it was
 * written.
 */
final class PropertyBinder {

	private static final String PREFIX = BackpressureProperties.PREFIX + ".";

	private final NormalizedSources sources;

	private final Binder binder;

	PropertyBinder(Environment environment) {
		this.sources = new NormalizedSources(environment);
		this.binder = new Binder(this.sources.sources, new PropertySourcesPlaceholdersResolver(environment));
	}

	BackpressureProperties bind() {
		rejectUnknown(unknown().stream().filter((property) -> !property.variable()).toList());
		BackpressureProperties properties = bind(BackpressureProperties.PREFIX, BackpressureProperties.class);
		addEmptyEntries("executors", properties.executors(), ExecutorProperties.class);
		addEmptyEntries("channels", properties.channels(), ChannelProperties.class);
		addEmptyEntries("monitors.meters", properties.monitors().meters(), Meter.class);
		return properties;
	}

	private <T> T bind(String key, Class<T> type) {
		try {
			return this.binder.bindOrCreate(key, type);
		}
		catch (BindException ex) {
			throw invalid(
					"must be %s, but is '%s'".formatted(choices(ex.getTarget().getType().toClass()),
							(ex.getProperty() != null) ? ex.getProperty().getValue() : ""),
					ex.getName().toString().substring(PREFIX.length()));
		}
	}

	/** Boot skips an entry without values, but {@code mail:} declares an executor. */
	private <T> void addEmptyEntries(String section, Map<String, T> entries, Class<T> type) {
		ConfigurationPropertyName map = ConfigurationPropertyName.of(PREFIX + section);
		this.sources.known.keySet()
			.stream()
			.map((key) -> ConfigurationPropertyName.adapt(key, '.'))
			.filter(map::isAncestorOf)
			.forEach((key) -> entries.computeIfAbsent(key.getElement(map.getNumberOfElements(), Form.ORIGINAL),
					(name) -> bind(key.chop(map.getNumberOfElements() + 1).toString(), type)));
	}

	/** Returns the properties whose keys mean nothing. */
	List<ConfiguredProperty> unknown() {
		return this.sources.unknown;
	}

	private static void rejectUnknown(List<ConfiguredProperty> unknown) {
		if (unknown.isEmpty()) {
			return;
		}
		String section = unknown.get(0).property().getName().chop(2) + ".";
		List<String> keys = PropertyKey.ALL.stream().filter((key) -> !key.group()).map(PropertyKey::template).toList();
		List<String> near = keys.stream().filter((key) -> key.startsWith(section)).toList();
		Stream<String> valid = !near.isEmpty() ? near.stream()
				: keys.stream().map((key) -> key.replaceFirst("^([^.]*\\.[^.]*).*", "$1")).distinct();
		throw new InvalidConfigurationException(
				unknown.stream()
					.map((property) -> "Property " + property + " is not a known setting.")
					.collect(Collectors.joining("\n")),
				valid.collect(Collectors.joining("\n    ", "Correct or remove it. The valid keys there are:\n    ",
						"\n\nPut a name with a dot, other punctuation or letters outside ASCII in brackets, as in \"[mail.bulk]\".")));
	}

	void requireNotNegative(Duration value, String key) {
		if (value.isNegative()) {
			throw invalid("must not be negative", key);
		}
	}

	static String choices(Class<?> type) {
		if (type.getEnumConstants() instanceof Labelled[] constants) {
			return Arrays.stream(constants).map(Labelled::label).collect(Collectors.joining(", ", "one of ", ""));
		}
		if (type == Duration.class) {
			return "a duration with a whole number, such as 200ms, 2s or 5m";
		}
		if (type == Integer.class) {
			return "a whole number up to " + Integer.MAX_VALUE;
		}
		return (ClassUtils.resolvePrimitiveIfNecessary(type) == Boolean.class) ? "true or false" : "text";
	}

	/**
	 * Returns the failure for a value.
	 * @param problem the rest of a sentence that begins with the property
	 * @param keys the keys below {@code backpressure} that the value may have come from,
	 * the strongest first
	 */
	InvalidConfigurationException invalid(String problem, String... keys) {
		String property = Arrays.stream(keys)
			.flatMap((key) -> this.sources.known.entrySet()
				.stream()
				.filter((entry) -> PropertyKey.uniform(entry.getKey()).startsWith(PropertyKey.uniform(PREFIX + key))))
			.map((entry) -> entry.getValue().toString())
			.findFirst()
			.orElse("'" + PREFIX + keys[0].replace('[', '.').replace("]", "") + "'");
		return new InvalidConfigurationException("Property " + property + " " + problem + ".",
				"Update your application's configuration.");
	}

}
