package io.github.backpressure.autoconfigure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * A property under {@code backpressure}, as one source has it.
 *
 * @param source the position of its source; the lowest wins
 * @param environment whether that source is the process's environment
 * @param elements the elements of its name after the prefix
 * @param value its value, as text unless it is a collection or the like
 * @param origin where it was written
 */
record WrittenProperty(int source, boolean environment, List<String> elements, Object value, @Nullable Origin origin) {

	private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of(BackpressureProperties.PREFIX);

	static List<WrittenProperty> findAll(Environment environment) {
		List<WrittenProperty> found = new ArrayList<>();
		int position = 0;
		for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
			for (ConfigurationPropertyName name : names(source).filter(PREFIX::isAncestorOf).toList()) {
				ConfigurationProperty property = source.getConfigurationProperty(name);
				if (property != null) {
					requireUnaltered(property);
					List<String> elements = IntStream.range(1, name.getNumberOfElements())
						.mapToObj((i) -> name.getElement(i, Form.ORIGINAL))
						.toList();
					found.add(new WrittenProperty(position,
							source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource, elements,
							text(property.getValue()), property.getOrigin()));
				}
			}
			position++;
		}
		return found;
	}

	private static Stream<ConfigurationPropertyName> names(ConfigurationPropertySource source) {
		if (!(source instanceof IterableConfigurationPropertySource iterable)) {
			return Stream.empty();
		}
		if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
			// Boot finds a variable with dots in its name, but does not list it.
			return Stream.concat(iterable.stream(), Arrays.stream(variables.getPropertyNames())
				.map((name) -> ConfigurationPropertyName.adapt(name, '.')));
		}
		return iterable.stream();
	}

	/** Outside brackets, Boot drops what is not an ASCII letter, a digit, - or _. */
	private static void requireUnaltered(ConfigurationProperty property) {
		if (property.getOrigin() instanceof PropertySourceOrigin origin
				&& !origin.getPropertyName().replaceAll("\\[[^\\]]*]", "").matches("[\\w.-]*")) {
			throw new InvalidConfigurationException(
					"Property '%s' (%s) has characters that Spring Boot would drop.".formatted(origin.getPropertyName(),
							origin),
					"Use only ASCII letters, digits, '-', '_' and '.', or put the name in brackets, as in \"[mail/bulk]\".");
		}
	}

	/** As a number, YAML's 1.5 would become a capacity of 1 without a word. */
	private static Object text(Object value) {
		return (value instanceof CharSequence || value instanceof Number) ? value.toString().strip() : value;
	}

	boolean isBlank() {
		return "".equals(this.value);
	}

	/** Returns the key, or null if it is unknown or has a value that it cannot take. */
	@Nullable PropertyKey key() {
		PropertyKey key = PropertyKey.parse(this.elements, this.environment);
		return (key != null && (key.takesValue() || isBlank())) ? key : null;
	}

	@Override
	public String toString() {
		return "'" + BackpressureProperties.PREFIX + "." + String.join(".", this.elements) + "'"
				+ ((this.origin != null) ? " (" + this.origin + ")" : "");
	}

}
