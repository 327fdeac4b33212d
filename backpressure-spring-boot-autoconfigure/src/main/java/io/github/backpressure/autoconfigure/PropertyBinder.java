package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.backpressure.Labelled;

import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Binds the keys under {@code backpressure} once each has been put in its canonical form,
 * and knows where each was written.
 */
final class PropertyBinder {

	private static final Pattern FIRST_NAME = Pattern.compile("([^\\[]*)\\[([^\\]]*)].*");

	private final Map<String, WrittenProperty> written = new TreeMap<>();

	private final List<WrittenProperty> unknown = new ArrayList<>();

	private final Binder binder;

	PropertyBinder(Environment environment) {
		List<WrittenProperty> properties = WrittenProperty.findAll(environment);
		Spellings spellings = new Spellings(properties);
		Map<Integer, MapConfigurationPropertySource> sources = new TreeMap<>();
		for (WrittenProperty property : properties) {
			PropertyKey key = property.key();
			String canonical = (key != null) ? spellings.canonical(key) : null;
			if (key == null || canonical == null) {
				this.unknown.add(property);
				continue;
			}
			this.written.putIfAbsent(canonical, property);
			if (key.takesValue()) {
				sources.computeIfAbsent(property.source(), (position) -> new MapConfigurationPropertySource())
					.put(canonical, property.value());
			}
		}
		this.binder = new Binder(List.<ConfigurationPropertySource>copyOf(sources.values()),
				new PropertySourcesPlaceholdersResolver(environment));
	}

	/** Returns the properties whose keys mean nothing. */
	List<WrittenProperty> unknown() {
		return this.unknown;
	}

	/** Returns the names under a section, those with an empty body included. */
	Set<String> names(String section) {
		return this.written.keySet()
			.stream()
			.map(FIRST_NAME::matcher)
			.filter((matcher) -> matcher.matches() && matcher.group(1).equals(section))
			.map((matcher) -> matcher.group(2))
			.collect(Collectors.toCollection(TreeSet::new));
	}

	<T> T bind(String key, Class<T> type) {
		try {
			return this.binder.bindOrCreate(key, type);
		}
		catch (BindException ex) {
			String failed = this.written.keySet()
				.stream()
				.filter((candidate) -> ConfigurationPropertyName.of(candidate).equals(ex.getName()))
				.findFirst()
				.orElseThrow(() -> ex);
			throw invalid("must be %s, but is '%s'".formatted(choices(ex.getTarget().getType().toClass()),
					(ex.getProperty() != null) ? ex.getProperty().getValue() : ""), failed);
		}
	}

	/** Returns the value of a key, unless it is negative. */
	Duration notNegative(Duration value, String key) {
		if (value.isNegative()) {
			throw invalid("must not be negative", key);
		}
		return value;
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
		return new InvalidConfigurationException("Property " + describe(keys) + " " + problem + ".",
				"Update your application's configuration.");
	}

	private String describe(String... keys) {
		for (String key : keys) {
			for (Map.Entry<String, WrittenProperty> entry : this.written.entrySet()) {
				if (entry.getKey().regionMatches(true, 0, key, 0, key.length())) {
					return entry.getValue().toString();
				}
			}
		}
		return "'" + keys[0].replace('[', '.').replace("]", "") + "'";
	}

}
