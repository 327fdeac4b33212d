package io.github.backpressure.autoconfigure;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;

/**
 * A key under {@code backpressure}, read against the components of
 * {@link BackpressureProperties}. Boot alone would take {@code mail.bulk} or
 * {@code MAIL_SENDER} for two levels.
 *
 * @param parts the levels of the key
 * @param takesValue false for a key that only groups others, such as an executor's name
 */
record PropertyKey(List<Part> parts, boolean takesValue) {

	/**
	 * Reads the elements that follow the prefix, or returns null if they lead nowhere.
	 * @param environment whether they come from a variable, where a dash may have been
	 * written as a separator
	 */
	static @Nullable PropertyKey parse(List<String> elements, boolean environment) {
		return parse(ResolvableType.forClass(BackpressureProperties.class), elements, environment);
	}

	private static @Nullable PropertyKey parse(ResolvableType type, List<String> elements, boolean environment) {
		boolean isMap = type.toClass() == Map.class;
		if (elements.isEmpty()) {
			return new PropertyKey(List.of(), !isMap && !type.toClass().isRecord());
		}
		if (type.toClass() == List.class) {
			boolean isIndex = elements.size() == 1 && elements.get(0).matches("\\d+");
			return isIndex ? new PropertyKey(List.of(new Part(Role.KEY, elements)), true) : null;
		}
		for (int length = 1; length <= elements.size(); length++) {
			List<String> head = elements.subList(0, length);
			List<String> tail = elements.subList(length, elements.size());
			RecordComponent setting = (length == 1 || environment) ? setting(type.toClass(), head) : null;
			PropertyKey rest = null;
			Part part = new Part(type.getGeneric(1).toClass().isRecord() ? Role.NAME : Role.KEY, head);
			if (isMap) {
				rest = parse(type.getGeneric(1), tail, environment);
			}
			else if (setting != null) {
				rest = parse(ResolvableType.forType(setting.getGenericType()), tail, environment);
				part = new Part(Role.SETTING, List.of(dashed(setting)));
			}
			if (rest != null) {
				return new PropertyKey(Stream.concat(Stream.of(part), rest.parts.stream()).toList(), rest.takesValue);
			}
		}
		return null;
	}

	private static @Nullable RecordComponent setting(Class<?> type, List<String> elements) {
		return components(type).filter((component) -> uniform(component.getName()).equals(uniform(elements)))
			.findFirst()
			.orElse(null);
	}

	/** Returns every valid key, without the prefix. */
	static List<String> all() {
		return keysOf("", ResolvableType.forClass(BackpressureProperties.class)).map((key) -> key.substring(1))
			.toList();
	}

	private static Stream<String> keysOf(String path, ResolvableType type) {
		if (type.toClass() == Map.class) {
			return keysOf(path + ".<name>", type.getGeneric(1));
		}
		if (!type.toClass().isRecord()) {
			return Stream.of(path);
		}
		return components(type.toClass()).flatMap((component) -> keysOf(path + "." + dashed(component),
				ResolvableType.forType(component.getGenericType())));
	}

	private static Stream<RecordComponent> components(Class<?> type) {
		return type.isRecord() ? Arrays.stream(type.getRecordComponents()) : Stream.empty();
	}

	private static String dashed(RecordComponent component) {
		return DataObjectPropertyName.toDashedForm(component.getName());
	}

	/** Returns the form in which all the spellings of a name are equal. */
	static String uniform(String name) {
		return name.toLowerCase(Locale.ROOT).replaceAll("[-_.]", "");
	}

	static String uniform(List<String> elements) {
		return uniform(String.join("", elements));
	}

	/**
	 * One level of a key.
	 *
	 * @param role what it stands for
	 * @param elements the elements that it was written as
	 */
	record Part(Role role, List<String> elements) {
	}

	enum Role {

		/** One of our own words. */
		SETTING,

		/** The user's name for a group of settings, such as an executor. */
		NAME,

		/** The key or index of a single value, such as a threshold. */
		KEY

	}

}
