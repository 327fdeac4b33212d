package io.github.backpressure.autoconfigure;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import io.github.backpressure.internal.InvalidConfigurationException;

import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.Environment;

/**
 * The environment's property sources with one spelling for each name, so that
 * {@code MAIL_SENDER} overrides {@code mailSender} and declares no second executor.
 */
final class NormalizedSources {

	private final List<ConfigurationPropertySource> sources = new ArrayList<>();

	/** Each property, the strongest first, with the key that it is bound by. */
	private final Map<ConfiguredProperty, ConfigurationPropertyName> keys = new LinkedHashMap<>();

	/** The property that gives each name its spelling, by uniform section and name. */
	private final Map<String, ConfiguredProperty> spellings = new HashMap<>();

	NormalizedSources(Environment environment) {
		Map<MapConfigurationPropertySource, List<ConfiguredProperty>> copies = new LinkedHashMap<>();
		for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
			if (source instanceof IterableConfigurationPropertySource iterable) {
				List<ConfiguredProperty> properties = ConfiguredProperty.findAll(iterable);
				learnSpellings(properties);
				MapConfigurationPropertySource copy = new MapConfigurationPropertySource();
				copies.put(copy, properties);
				source = copy;
			}
			this.sources.add(source);
		}
		copies.forEach((copy, properties) -> properties.forEach((property) -> {
			ConfiguredProperty model = this.spellings.getOrDefault(id(property), property);
			String key = property.key(model.spelling());
			this.keys.put(property, ConfigurationPropertyName.adapt(key, '.'));
			if (!isMisnested(model)) {
				copy.put(key, property.value());
			}
		}));
	}

	/** The weakest source gives a name its spelling, and a variable only if none does. */
	private void learnSpellings(List<ConfiguredProperty> source) {
		Map<String, ConfiguredProperty> inSource = new HashMap<>();
		for (ConfiguredProperty property : source) {
			ConfiguredProperty first = inSource.computeIfAbsent(id(property), (id) -> property);
			if (!property.variable() && !first.spelling().equals(property.spelling())) {
				throw new InvalidConfigurationException(
						"A name is used twice: '%s' and '%s' differ only in case or punctuation, in %s and %s."
							.formatted(first.spelling(), property.spelling(), first, property),
						"Spell it one way, or rename one of the two.");
			}
			this.spellings.merge(id(property), first, (stronger, weaker) -> weaker.variable() ? stronger : weaker);
		}
	}

	private static String id(ConfiguredProperty property) {
		return PropertyKey.uniform(property.section() + property.spelling());
	}

	/** Beside {@code mail}, the name {@code mail.pool} is most likely a mistake. */
	private boolean isMisnested(ConfiguredProperty property) {
		return IntStream.range(1, property.name().size())
			.mapToObj((length) -> property.section() + String.join("", property.name().subList(0, length)))
			.anyMatch((shorter) -> this.spellings.containsKey(PropertyKey.uniform(shorter)));
	}

	List<ConfigurationPropertySource> sources() {
		return this.sources;
	}

	Map<ConfiguredProperty, ConfigurationPropertyName> keys() {
		return this.keys;
	}

}
