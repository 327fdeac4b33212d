package io.github.backpressure.sample;

import java.io.File;
import java.util.regex.Pattern;

/** Finds the programs that the system tests need. */
final class Programs {

	private Programs() {
	}

	static File find(String name) {
		return Pattern.compile(File.pathSeparator)
			.splitAsStream(System.getenv("PATH"))
			.map((directory) -> new File(directory, name))
			.filter(File::canExecute)
			.findFirst()
			.orElseThrow(() -> new IllegalStateException("The system profile needs " + name + " on the PATH"));
	}

}
