package io.github.backpressure.autoconfigure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

import io.github.backpressure.autoconfigure.PropertyKey.Match;
import io.github.backpressure.internal.support.InvalidConfigurationException;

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

	/** The maps whose values are groups of settings. */
	private static final Set<String> SECTIONS = Set.of("executors", "channels", "meters");

	final List<ConfigurationPropertySource> sources = new ArrayList<>();

	/** The strongest property of each normalized key. */
	final Map<String, ConfiguredProperty> known = new TreeMap<>();

	final List<ConfiguredProperty> unknown = new ArrayList<>();

	/** By the word before the name, such as {@code executors}, and the uniform name. */
	private final Map<String, Spelling> spellings = new HashMap<>();

	NormalizedSources(Environment environment) {
		Map<ConfiguredProperty, Optional<Match>> matches = new LinkedHashMap<>();
		for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
			if (source instanceof IterableConfigurationPropertySource iterable) {
				ConfiguredProperty.findAll(iterable, this.sources.size())
					.forEach((property) -> matches.put(property, property.match()));
				source = new MapConfigurationPropertySource();
			}
			this.sources.add(source);
		}
		// The weakest source spells a name, and a variable only if no other source does.
		matches.keySet()
			.stream()
			.sorted(Comparator.comparing(ConfiguredProperty::variable).thenComparing((property) -> -property.source()))
			.forEach((property) -> Objects.requireNonNull(matches.get(property))
				.ifPresent((match) -> normalize(property, match)));
		matches.forEach(
				(property, match) -> match.flatMap((found) -> normalize(property, found)).ifPresentOrElse((key) -> {
					this.known.putIfAbsent(key, property);
					if (!match.orElseThrow().key().group()) {
						((MapConfigurationPropertySource) this.sources.get(property.source())).put(key,
								property.value());
					}
				}, () -> this.unknown.add(property)));
	}

	/**
	 * Returns the key with each name in its first spelling, or nothing if a name is more
	 * likely a mistake in nesting, as {@code mail.pool} is beside {@code mail}.
	 */
	private Optional<String> normalize(ConfiguredProperty property, Match match) {
		String key = match.key().template();
		for (String name : match.names()) {
			int start = key.indexOf(".<");
			String section = key.substring(key.lastIndexOf('.', start - 1) + 1, start);
			Spelling own = new Spelling(name, property);
			Spelling first = this.spellings.computeIfAbsent(section + PropertyKey.uniform(name), (id) -> own);
			if (SECTIONS.contains(section)) {
				first.requireSameAs(own);
				// A channel has no such group of settings.
				if (name.endsWith(PropertyKey.SEPARATOR + "per-key") || extendsAnotherName(section, first.elements())) {
					return Optional.empty();
				}
			}
			key = key.substring(0, start) + first.element() + key.substring(key.indexOf('>', start) + 1);
		}
		return Optional.of(key);
	}

	private boolean extendsAnotherName(String section, String elements) {
		String parent = elements.substring(0, Math.max(elements.lastIndexOf(PropertyKey.SEPARATOR), 0));
		return !parent.isEmpty() && (this.spellings.containsKey(section + PropertyKey.uniform(parent))
				|| extendsAnotherName(section, parent));
	}

	private record Spelling(String elements, ConfiguredProperty property) {

		String name() {
			return this.elements.replace(PropertyKey.SEPARATOR, this.property.variable() ? "-" : ".");
		}

		/** Brackets only where needed: a source that cannot be listed knows none. */
		String element() {
			return name().matches("\\p{Alpha}[\\w-]*") ? "." + name() : "[" + name() + "]";
		}

		void requireSameAs(Spelling other) {
			if (!this.property.variable() && this.property.source() == other.property.source()
					&& !name().equals(other.name())) {
				throw new InvalidConfigurationException(
						"A name is used twice: '%s' and '%s' differ only in case or punctuation, in %s and %s."
							.formatted(name(), other.name(), this.property, other.property),
						"Spell it one way, or rename one of the two.");
			}
		}

	}

}
