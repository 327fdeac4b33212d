package io.github.backpressure.autoconfigure;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;

/** The valid keys under {@code backpressure}, and how spellings are compared. */
final class PropertyKey {

	/** Stands for a name of the user's choice, such as an executor's or a resource's. */
	static final String NAME = "<name>";

	/** Every valid key, such as {@code backpressure.executors.<name>.capacity}. */
	static final List<String> ALL = keysOf(BackpressureProperties.PREFIX,
			ResolvableType.forClass(BackpressureProperties.class))
		.toList();

	private static final Pattern PUNCTUATION = Pattern.compile("[-_.\\[\\]]");

	private PropertyKey() {
	}

	private static Stream<String> keysOf(String path, ResolvableType type) {
		if (type.toClass() == Map.class) {
			return keysOf(path + "." + NAME, type.getGeneric(1));
		}
		return !type.toClass().isRecord() ? Stream.of(path) : Arrays.stream(type.toClass().getRecordComponents())
			.flatMap((component) -> keysOf(path + "." + DataObjectPropertyName.toDashedForm(component.getName()),
					ResolvableType.forType(component.getGenericType())));
	}

	/** Returns the form in which all the spellings of a name or a key are equal. */
	static String uniform(String name) {
		return PUNCTUATION.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
	}

	/** Finds a name in any of its spellings. */
	static Optional<String> find(String name, Collection<String> names) {
		return names.stream().filter((candidate) -> uniform(candidate).equals(uniform(name))).findFirst();
	}

}
