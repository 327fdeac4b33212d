package io.github.backpressure.resource;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads the kernel's small text files, any of which a system may lack. */
final class SystemFiles {

	private SystemFiles() {
	}

	/** Returns a file's lines, or none where it cannot be read. */
	static List<String> lines(Path file) {
		try {
			return new String(Files.readAllBytes(file), StandardCharsets.UTF_8).lines().toList();
		}
		catch (IOException ex) {
			return List.of();
		}
	}

	/** Returns a word of a file's first line as a number, or {@code NaN}. */
	static double number(Path file, int index) {
		List<String> lines = lines(file);
		String[] words = lines.isEmpty() ? new String[0] : lines.get(0).split(" ", -1);
		return (index < words.length) ? parse(words[index]) : Double.NaN;
	}

	/** Returns the number after the prefix that starts a line, or {@code NaN}. */
	static double numberAfter(List<String> lines, String prefix) {
		for (String line : lines) {
			if (line.startsWith(prefix)) {
				return parse(line.substring(prefix.length()).split(" ", 2)[0]);
			}
		}
		return Double.NaN;
	}

	private static double parse(String word) {
		// The kernel writes "no limit" as "max" or -1.
		return (!word.isEmpty() && Character.isDigit(word.charAt(0))) ? Double.parseDouble(word) : Double.NaN;
	}

}
