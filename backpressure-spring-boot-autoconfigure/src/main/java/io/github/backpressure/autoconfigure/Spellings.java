package io.github.backpressure.autoconfigure;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

import io.github.backpressure.autoconfigure.PropertyKey.Part;
import io.github.backpressure.autoconfigure.PropertyKey.Role;
import org.jspecify.annotations.Nullable;

/**
 * Gives each name one spelling across all sources, so that {@code MAILSENDER} in the
 * environment overrides {@code mailSender} and does not declare a second executor.
 */
final class Spellings {

	/** By section, such as {@code executors}, then by uniform name. */
	private final Map<String, Map<String, Spelling>> sections = new HashMap<>();

	/** The name comes from the source that others override, and from a variable last. */
	Spellings(List<WrittenProperty> properties) {
		properties.stream()
			.sorted(Comparator.comparing(WrittenProperty::environment)
				.thenComparing(WrittenProperty::source, Comparator.reverseOrder()))
			.forEach(this::learn);
	}

	private void learn(WrittenProperty property) {
		PropertyKey key = property.key();
		for (int i = 1; key != null && i < key.parts().size(); i++) {
			Part part = key.parts().get(i);
			if (part.role() != Role.SETTING) {
				Spelling spelling = new Spelling(String.join(property.environment() ? "-" : ".", part.elements()),
						part.elements(), property);
				Spelling first = section(key, i).putIfAbsent(PropertyKey.uniform(part.elements()), spelling);
				if (first != null && part.role() == Role.NAME) {
					first.requireSameAs(spelling);
				}
			}
		}
	}

	private Map<String, Spelling> section(PropertyKey key, int index) {
		return this.sections.computeIfAbsent(key.parts().get(index - 1).elements().get(0), (name) -> new TreeMap<>());
	}

	/**
	 * Returns the key in the one form that is bound, or null if a dotted name in it is
	 * more likely a mistake in nesting, as {@code mail.pool} is beside {@code mail}.
	 */
	@Nullable String canonical(PropertyKey key) {
		StringBuilder canonical = new StringBuilder(BackpressureProperties.PREFIX);
		for (int i = 0; i < key.parts().size(); i++) {
			Part part = key.parts().get(i);
			if (part.role() == Role.SETTING) {
				canonical.append('.').append(part.elements().get(0));
				continue;
			}
			Map<String, Spelling> section = section(key, i);
			Spelling spelling = Objects.requireNonNull(section.get(PropertyKey.uniform(part.elements())));
			if (part.role() == Role.NAME && spelling.extendsAnyOf(section.keySet())) {
				return null;
			}
			canonical.append('[').append(spelling.text()).append(']');
		}
		return canonical.toString();
	}

	private record Spelling(String text, List<String> elements, WrittenProperty property) {

		void requireSameAs(Spelling other) {
			if (!this.property.environment() && this.property.source() == other.property.source()
					&& !this.text.equals(other.text)) {
				throw new InvalidConfigurationException(
						"A name is used twice: '%s' and '%s' differ only in case or punctuation, in %s and %s."
							.formatted(this.text, other.text, this.property, other.property),
						"Spell it one way, or rename one of the two.");
			}
		}

		boolean extendsAnyOf(Set<String> names) {
			return IntStream.range(1, this.elements.size())
				.anyMatch((length) -> names.contains(PropertyKey.uniform(this.elements.subList(0, length))));
		}

	}

}
