package io.github.backpressure.autoconfigure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
 * A property under {@code backpressure}, split around the name of its executor, channel
 * or meter. Boot alone would read {@code mail.bulk} or {@code MAIL_SENDER} as two levels.
 *
 * @param property the property as its source has it
 * @param variable whether it is an environment variable
 * @param section the key of the map that holds the name, or the whole key without a name
 * @param name the elements of the name, if any
 * @param setting the elements after the name
 */
record ConfiguredProperty(ConfigurationProperty property, boolean variable, String section, List<String> name,
		List<String> setting) {

	private static final List<String> SECTIONS = List.of(BackpressureProperties.EXECUTORS,
			BackpressureProperties.CHANNELS, BackpressureProperties.METERS);

	static List<ConfiguredProperty> findAll(IterableConfigurationPropertySource source) {
		Stream<ConfigurationPropertyName> keys = source.stream();
		if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
			// Boot finds a variable with dots in its name, but does not list it.
			keys = Stream.concat(keys, Arrays.stream(variables.getPropertyNames())
				.map((key) -> ConfigurationPropertyName.adapt(key, '.')));
		}
		boolean variable = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
		return keys.filter(ConfigurationPropertyName.of(BackpressureProperties.PREFIX)::isAncestorOf)
			.flatMap((key) -> Stream.ofNullable(source.getConfigurationProperty(key)))
			.map((property) -> split(property, variable))
			.toList();
	}

	private static ConfiguredProperty split(ConfigurationProperty property, boolean variable) {
		List<String> elements = variable ? joinWords(elements(property)) : elements(property);
		for (String section : SECTIONS) {
			if (ConfigurationPropertyName.of(section).isAncestorOf(property.getName())) {
				int start = section.split("\\.").length;
				int end = start + 1;
				while (end < elements.size() && !isSetting(section, elements.subList(end, elements.size()))) {
					end++;
				}
				return new ConfiguredProperty(property, variable, section, elements.subList(start, end),
						elements.subList(end, elements.size()));
			}
		}
		return new ConfiguredProperty(property, variable, join(elements), List.of(), List.of());
	}

	private static List<String> elements(ConfigurationProperty property) {
		return IntStream.range(0, property.getName().getNumberOfElements())
			.mapToObj((i) -> property.getName().getElement(i, Form.ORIGINAL))
			.toList();
	}

	/** A variable may spell {@code max-concurrency} as {@code MAX_CONCURRENCY}. */
	private static List<String> joinWords(List<String> elements) {
		String key = String.join(".", elements) + ".";
		for (String word : String.join(".", PropertyKey.ALL).split("\\.")) {
			key = key.replace("." + word.replace('-', '.') + ".", "." + word + ".");
		}
		return List.of(key.split("\\."));
	}

	/** Whether the elements are a setting, a group of settings, or a key in a map. */
	private static boolean isSetting(String section, List<String> elements) {
		String key = elements.stream()
			.map(PropertyKey::uniform)
			.collect(Collectors.joining(".", section + "." + PropertyKey.NAME + ".", "."));
		return PropertyKey.ALL.stream()
			.map((valid) -> valid.replace("-", "") + ".")
			.anyMatch((valid) -> valid.startsWith(key) || (valid.endsWith(PropertyKey.NAME + ".")
					&& key.startsWith(valid.substring(0, valid.lastIndexOf(PropertyKey.NAME)))));
	}

	private static String join(List<String> elements) {
		return elements.stream()
			.map((element) -> element.matches("\\p{Alpha}[\\w-]*") ? "." + element : "[" + element + "]")
			.collect(Collectors.joining())
			.substring(1);
	}

	/** Returns the key with the name as one element, in the given spelling. */
	String key(String spelling) {
		List<String> elements = new ArrayList<>(List.of(this.section.split("\\.")));
		elements.add(spelling);
		elements.addAll(this.setting);
		return this.name.isEmpty() ? this.section : join(elements);
	}

	/** Returns the name as it is written here. */
	String spelling() {
		return String.join(this.variable ? "-" : ".", this.name);
	}

	/** Returns numbers as text, or YAML's 1.5 would become a capacity of 1. */
	Object value() {
		Object value = this.property.getValue();
		return (value instanceof CharSequence || value instanceof Number) ? value.toString().strip() : value;
	}

	/** Outside brackets, Boot drops what is not an ASCII letter, a digit, - or _. */
	boolean hasDroppedCharacters() {
		return !written().replaceAll("\\[[^\\]]*]", "").matches("[\\w.-]*");
	}

	private String written() {
		return (this.property.getOrigin() instanceof PropertySourceOrigin origin) ? origin.getPropertyName() : "";
	}

	@Override
	public String toString() {
		return "'" + (hasDroppedCharacters() ? written() : String.join(".", elements(this.property))) + "'"
				+ ((this.property.getOrigin() != null) ? " (" + this.property.getOrigin() + ")" : "");
	}

}
