package io.github.backpressure.browser;

import java.io.File;
import java.util.regex.Pattern;

/** Finds the programs that the system tests need. */
public final class Programs {

	private Programs() {
	}

	public static File find(String name) {
		return Pattern.compile(File.pathSeparator)
			.splitAsStream(System.getenv("PATH"))
			.map((directory) -> new File(directory, name))
			.filter(File::canExecute)
			.findFirst()
			.orElseThrow(() -> new IllegalStateException("The system profile needs " + name + " on the PATH"));
	}

}
