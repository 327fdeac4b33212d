package io.github.backpressure.resource;

import java.io.IOException;
import java.io.StringReader;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/** Reads lines such as {@code db = 0.39}. */
final class PropertiesLoads {

	/** What people bring along from INI files and shell scripts. */
	private static final Pattern NOT_A_NAME = Pattern.compile("(;|//|\\[).*|\\h*");

	private static final Pattern VALUE = Pattern.compile("(?s)([\"']?)(.*?)\\1(\\h*#.*|\\h(;|//).*|\\h*)");

	private PropertiesLoads() {
	}

	static void parse(String text, BiConsumer<String, String> sink) throws IOException {
		// Taken as they are put, as the table would keep only the last value of a name.
		new Properties() {

			@Override
			public synchronized @Nullable Object put(Object name, Object value) {
				if (!NOT_A_NAME.matcher((String) name).matches()) {
					Matcher bare = VALUE.matcher((String) value);
					sink.accept((String) name, bare.matches() ? bare.group(2) : (String) value);
				}
				return null;
			}

		}.load(new StringReader(text));
	}

}
