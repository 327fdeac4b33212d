package io.github.backpressure.resource;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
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

import java.io.ByteArrayInputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * One reading of a file of loads.
 *
 * @param modified when the file was last written
 * @param values the different values that it gives each resource, not yet parsed
 */
record LoadFile(Instant modified, Map<String, List<String>> values) {

	static final int MAX_BYTES = 64 * 1024;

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
		catch (CharacterCodingException ex) {
			throw new IllegalArgumentException("it is not UTF-8 text: save it as UTF-8", ex);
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
		StringWriter text = new StringWriter();
		try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
			reader.transferTo(text);
		}
		if (text.getBuffer().indexOf("\0") >= 0) {
			throw new CharacterCodingException();
		}
		return text.toString();
	}

	private static Map<String, List<String>> parse(Path file, String text) throws IOException {
		Map<String, List<String>> values = new TreeMap<>();
		BiConsumer<String, String> sink = (resource, value) -> {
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
