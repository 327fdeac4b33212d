package io.github.backpressure.autoconfigure;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;

/**
 * A valid key under {@code backpressure}. Matching finds the names in a key, where Boot
 * alone would read {@code mail.bulk} or {@code MAIL_SENDER} as two levels.
 *
 * @param template the key, such as {@code backpressure.executors.<name>.capacity}
 * @param group whether it only groups other keys, and so takes no value
 * @param pattern matches the elements of its spellings, joined by {@link #SEPARATOR}
 */
record PropertyKey(String template, boolean group, Pattern pattern) {

	static final String NAME = "<name>";

	/** Not a dot, which an element in brackets may contain. */
	static final String SEPARATOR = "\t";

	static final List<PropertyKey> ALL = keysOf(BackpressureProperties.PREFIX,
			ResolvableType.forClass(BackpressureProperties.class))
		.toList();

	private static Stream<PropertyKey> keysOf(String path, ResolvableType type) {
		Class<?> raw = type.toClass();
		Stream<PropertyKey> children = Stream.empty();
		if (raw == Map.class) {
			children = keysOf(path + "." + NAME, type.getGeneric(1));
		}
		else if (raw == List.class) {
			children = keysOf(path + ".<index>", type.getGeneric(0));
		}
		else if (raw.isRecord()) {
			children = Arrays.stream(raw.getRecordComponents())
				.flatMap((component) -> keysOf(path + "." + DataObjectPropertyName.toDashedForm(component.getName()),
						ResolvableType.forType(component.getGenericType())));
		}
		String regex = path.replace(".", SEPARATOR)
			.replace("-", "[-_" + SEPARATOR + "]?")
			.replace(NAME, "(.+?)")
			.replace("<index>", "(\\d+)");
		return Stream.concat(Stream.of(new PropertyKey(path, raw == Map.class || raw.isRecord(),
				Pattern.compile(regex, Pattern.CASE_INSENSITIVE))), children);
	}

	/** Returns the valid key that matches with the shortest first name. */
	static Optional<Match> match(String elements) {
		return ALL.stream().flatMap((key) -> {
			Matcher matcher = key.pattern.matcher(elements);
			return !matcher.matches() ? Stream.empty() : Stream
				.of(new Match(key, IntStream.rangeClosed(1, matcher.groupCount()).mapToObj(matcher::group).toList()));
		}).min(Comparator.comparingInt((match) -> match.names().isEmpty() ? 0 : match.names().get(0).length()));
	}

	/** Returns the form in which all the spellings of a name or a key are equal. */
	static String uniform(String name) {
		return name.toLowerCase(Locale.ROOT).replaceAll("[-_.\\[\\]\t]", "");
	}

	/** Finds a name in any of its spellings. */
	static Optional<String> find(String name, Collection<String> names) {
		return names.stream().filter((candidate) -> uniform(candidate).equals(uniform(name))).findFirst();
	}

	record Match(PropertyKey key, List<String> names) {
	}

}
