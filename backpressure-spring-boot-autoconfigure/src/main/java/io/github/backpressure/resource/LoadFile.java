package io.github.backpressure.resource;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

import io.github.backpressure.internal.support.Loads;

/**
 * One reading of a file of loads.
 *
 * @param modified when the file was last written
 * @param values the different values that it gives each resource, not yet parsed
 */
record LoadFile(Instant modified, Map<String, List<String>> values) {

	static final int MAX_BYTES = 64 * 1024;

	private static final String NOT_UTF_8 = "it is not UTF-8 text: save it as UTF-8";

	/**
	 * Reads a file in the format that its extension names.
	 * @throws IllegalArgumentException with the cause, if it is of no use as a whole
	 */
	static LoadFile read(Path file) {
		try {
			BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
			if (!attributes.isRegularFile()) {
				throw new IllegalArgumentException("it is not a regular file");
			}
			return new LoadFile(attributes.lastModifiedTime().toInstant(), parse(file, text(file)));
		}
		catch (NoSuchFileException ex) {
			throw new IllegalArgumentException("it does not exist", ex);
		}
		catch (AccessDeniedException ex) {
			throw new IllegalArgumentException("the application has no permission to read it", ex);
		}
		catch (NoClassDefFoundError ex) {
			throw new IllegalArgumentException("the parser of its format is not on the class path: CSV needs "
					+ "de.siegmar:fastcsv, and JSON needs com.fasterxml.jackson.core:jackson-core", ex);
		}
		catch (IOException | UncheckedIOException ex) {
			throw new IllegalArgumentException("it cannot be read: " + ex.getMessage(), ex);
		}
	}

	private static String text(Path file) throws IOException {
		byte[] bytes;
		try (InputStream in = Files.newInputStream(file)) {
			bytes = in.readNBytes(MAX_BYTES + 1);
		}
		if (bytes.length > MAX_BYTES) {
			throw new IllegalArgumentException(
					"it is larger than " + MAX_BYTES / 1024 + " KB: replace its content each time, and do not append");
		}
		// A UTF-16 byte-order mark begins with 0xFE or 0xFF, which UTF-8 never holds.
		boolean utf16 = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
		String text = new String(bytes, utf16 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
		if (text.contains("\0")) {
			throw new IllegalArgumentException(NOT_UTF_8);
		}
		return text.replace("\ufeff", "");
	}

	private static Map<String, List<String>> parse(Path file, String text) throws IOException {
		Map<String, List<String>> values = new TreeMap<>();
		BiConsumer<String, String> sink = (resource, value) -> {
			// Bytes that could not be decoded do harm only in a name.
			if (resource.contains("\ufffd")) {
				throw new IllegalArgumentException(NOT_UTF_8);
			}
			List<String> known = values.computeIfAbsent(Loads.name(resource), (name) -> new ArrayList<>());
			if (known.size() < 2 && !known.contains(value)) {
				known.add(value);
			}
		};
		String name = file.toString().toLowerCase(Locale.ROOT);
		if (name.endsWith(".json")) {
			JsonLoads.parse(text, sink);
		}
		else if (name.endsWith(".csv") || name.endsWith(".tsv")) {
			CsvLoads.parse(text, sink);
		}
		else {
			PropertiesLoads.parse(text, sink);
		}
		if (values.isEmpty()) {
			throw new IllegalArgumentException("it holds no loads, and may be half-written");
		}
		if (values.size() > Loads.MAX_RESOURCES) {
			throw new IllegalArgumentException("it names more than " + Loads.MAX_RESOURCES + " resources");
		}
		return values;
	}

}
