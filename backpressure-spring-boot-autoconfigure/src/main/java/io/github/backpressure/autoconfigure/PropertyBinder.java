package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.backpressure.Labelled;
import io.github.backpressure.autoconfigure.BackpressureProperties.Meter;
import io.github.backpressure.internal.InvalidConfigurationException;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Bindable.BindRestriction;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.core.convert.ConverterNotFoundException;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Has Boot bind the properties, and reports each mistake with the place where it was
 * written.
 */
final class PropertyBinder {

	/** The type of each key that Boot has asked for. Any other key is unknown. */
	private final Map<ConfigurationPropertyName, Class<?>> types = new HashMap<>();

	private final NormalizedSources sources;

	private final Binder binder;

	PropertyBinder(Environment environment) {
		this.sources = new NormalizedSources(environment);
		this.binder = new Binder(this.sources.sources(), new PropertySourcesPlaceholdersResolver(environment), null,
				null, new Handler());
	}

	BackpressureProperties bind() {
		try {
			BackpressureProperties properties = this.binder.bindOrCreate(BackpressureProperties.PREFIX,
					BackpressureProperties.class);
			rejectUnknown(unknown().stream().filter((property) -> !property.variable()).toList());
			addEmptyEntries(BackpressureProperties.EXECUTORS, properties.executors(), ExecutorProperties.class);
			addEmptyEntries(BackpressureProperties.CHANNELS, properties.channels(), ChannelProperties.class);
			addEmptyEntries(BackpressureProperties.METERS, properties.monitors().meters(), Meter.class);
			return properties;
		}
		catch (BindException ex) {
			if (ex.getCause() instanceof InvalidConfigurationException invalid) {
				throw invalid;
			}
			throw invalid("must be %s, but is '%s'".formatted(choices(ex.getTarget().getType().toClass()),
					(ex.getProperty() != null) ? ex.getProperty().getValue() : ""), ex.getName().toString());
		}
	}

	/**
	 * Boot leaves out an entry without values, but {@code mail:} declares an executor.
	 */
	private <T> void addEmptyEntries(String section, Map<String, T> entries, Class<T> type) {
		this.sources.keys().forEach((property, key) -> {
			if (property.section().equals(section) && !property.name().isEmpty() && isKnown(property, key)) {
				entries.computeIfAbsent(key.getElement(section.split("\\.").length, Form.ORIGINAL),
						(name) -> new Binder(List.of()).bindOrCreate(section, type));
			}
		});
	}

	/** Returns the properties that had no part in the binding. */
	List<ConfiguredProperty> unknown() {
		return this.sources.keys()
			.entrySet()
			.stream()
			.filter((entry) -> !isKnown(entry.getKey(), entry.getValue()))
			.map(Map.Entry::getKey)
			.toList();
	}

	private boolean isKnown(ConfiguredProperty property, ConfigurationPropertyName key) {
		Class<?> type = this.types
			.get(key.isNumericIndex(key.getNumberOfElements() - 1) && this.types.get(key.getParent()) == List.class
					? key.getParent() : key);
		return type != null && (!isGroup(type) || "".equals(property.value())) && !property.hasDroppedCharacters();
	}

	private static boolean isGroup(Class<?> type) {
		return type.isRecord() || type == Map.class;
	}

	private static void rejectUnknown(List<ConfiguredProperty> unknown) {
		if (unknown.isEmpty()) {
			return;
		}
		String section = unknown.get(0).property().getName().chop(2) + ".";
		List<String> near = PropertyKey.ALL.stream().filter((key) -> key.startsWith(section)).toList();
		Stream<String> valid = !near.isEmpty() ? near.stream()
				: PropertyKey.ALL.stream().map((key) -> key.replaceFirst("^([^.]*\\.[^.]*).*", "$1")).distinct();
		throw new InvalidConfigurationException(
				unknown.stream()
					.map((property) -> "Property " + property + " is not a known setting.")
					.collect(Collectors.joining("\n")),
				valid.collect(Collectors.joining("\n    ", "Correct or remove it. The valid keys there are:\n    ",
						"\n\nPut a name with a dot, other punctuation or letters outside ASCII in brackets, as in \"[mail.bulk]\".")));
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
	 * @param keys the keys that the value may have come from, the strongest first
	 */
	InvalidConfigurationException invalid(String problem, String... keys) {
		String property = Arrays.stream(keys)
			.flatMap((key) -> Stream.concat(written(key, true), written(key, false)))
			.findFirst()
			.orElse("'" + keys[0].replace('[', '.').replace("]", "") + "'");
		return new InvalidConfigurationException("Property " + property + " " + problem + ".",
				"Update your application's configuration.");
	}

	/** Describes the properties with the given key, or else those under it. */
	private Stream<String> written(String key, boolean exactly) {
		String wanted = PropertyKey.uniform(key);
		return this.sources.keys().entrySet().stream().filter((entry) -> {
			String candidate = PropertyKey.uniform(entry.getValue().toString());
			return exactly ? candidate.equals(wanted) : candidate.startsWith(wanted);
		}).map((entry) -> entry.getKey().toString());
	}

	private final class Handler implements BindHandler {

		/** An empty group, such as {@code shutdown:}, is no value to convert. */
		@Override
		public <T> Bindable<T> onStart(ConfigurationPropertyName key, Bindable<T> target, BindContext context) {
			Class<?> type = target.getType().toClass();
			PropertyBinder.this.types.put(key, type);
			return isGroup(type) ? target.withBindRestrictions(BindRestriction.NO_DIRECT_PROPERTY) : target;
		}

		@Override
		public Object onSuccess(ConfigurationPropertyName key, Bindable<?> target, BindContext context, Object result) {
			if (result instanceof Duration duration && duration.isNegative()) {
				throw invalid("must not be negative", key.toString());
			}
			return (result instanceof Map<?, ?> map && target.getType().resolveGeneric(1) == String.class)
					? mergeSpellings(map) : result;
		}

		/** Boot 3.5 tries to convert an empty value to a map all the same. */
		@Override
		public @Nullable Object onFailure(ConfigurationPropertyName key, Bindable<?> target, BindContext context,
				Exception error) throws Exception {
			if (target.getType().toClass() == Map.class && error instanceof ConverterNotFoundException) {
				return null;
			}
			throw error;
		}

		/**
		 * The strongest source comes first and gives the value; the last gives the key.
		 */
		private static Map<Object, Object> mergeSpellings(Map<?, ?> map) {
			Map<String, Object> spellings = new HashMap<>();
			map.keySet().forEach((key) -> spellings.put(PropertyKey.uniform(key.toString()), key));
			Map<Object, Object> merged = new LinkedHashMap<>();
			map.forEach((key, value) -> merged.putIfAbsent(spellings.get(PropertyKey.uniform(key.toString())), value));
			return merged;
		}

	}

}
