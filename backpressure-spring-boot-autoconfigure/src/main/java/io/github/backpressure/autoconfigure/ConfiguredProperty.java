package io.github.backpressure.autoconfigure;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * A property under {@code backpressure}, as one source has it.
 *
 * @param property its name, value and origin
 * @param source the position of its source; the lowest wins
 * @param variable whether it is an environment variable
 */
record ConfiguredProperty(ConfigurationProperty property, int source, boolean variable) {

	static Stream<ConfiguredProperty> findAll(IterableConfigurationPropertySource source, int position) {
		// Boot finds a variable with dots in its name, but does not list it.
		String[] variables = (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource environment)
				? environment.getPropertyNames() : new String[0];
		return Stream
			.concat(source.stream(), Arrays.stream(variables).map((key) -> ConfigurationPropertyName.adapt(key, '.')))
			.filter(ConfigurationPropertyName.of(BackpressureProperties.PREFIX)::isAncestorOf)
			.flatMap((key) -> Stream.ofNullable(source.getConfigurationProperty(key)))
			.map((property) -> new ConfiguredProperty(property, position, variables.length > 0));
	}

	/** Returns the valid key that it spells, if it has a value that the key can take. */
	Optional<PropertyKey.Match> match() {
		return PropertyKey.match(elements(PropertyKey.SEPARATOR))
			.filter((match) -> (!match.key().group() || "".equals(value())) && alteredKey().isEmpty());
	}

	/** Returns a number as text, or YAML's 1.5 would become a capacity of 1. */
	Object value() {
		Object value = this.property.getValue();
		return (value instanceof CharSequence || value instanceof Number) ? value.toString().strip() : value;
	}

	/** Outside brackets, Boot drops what is not an ASCII letter, a digit, - or _. */
	private Optional<String> alteredKey() {
		return (this.property.getOrigin() instanceof PropertySourceOrigin origin
				&& !origin.getPropertyName().replaceAll("\\[[^\\]]*]", "").matches("[\\w.-]*"))
						? Optional.of(origin.getPropertyName()) : Optional.empty();
	}

	private String elements(String separator) {
		return IntStream.range(0, this.property.getName().getNumberOfElements())
			.mapToObj((i) -> this.property.getName().getElement(i, Form.ORIGINAL))
			.collect(Collectors.joining(separator));
	}

	@Override
	public String toString() {
		return "'" + alteredKey().orElse(elements(".")) + "' (" + this.property.getOrigin() + ")";
	}

}
