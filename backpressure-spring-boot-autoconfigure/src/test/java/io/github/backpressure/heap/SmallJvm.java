package io.github.backpressure.heap;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs a class of assertions in JVMs of its own, which end if they run out of heap. */
final class SmallJvm {

	private static final List<String> COLLECTORS = List.of("-XX:+UseG1GC", "-XX:+UseSerialGC", "-XX:+UseParallelGC",
			"-XX:+UseZGC");

	private SmallJvm() {
	}

	static void runOnEachCollector(Path directory, Class<?> main, String... arguments) throws Exception {
		run(COLLECTORS, directory, main, arguments);
	}

	/** Returns whether this JDK starts with the given options, separated by spaces. */
	static boolean supports(String options) throws Exception {
		List<String> command = java(options);
		command.add("-version");
		return new ProcessBuilder(command).redirectErrorStream(true)
			.redirectOutput(Redirect.DISCARD)
			.start()
			.waitFor() == 0;
	}

	/**
	 * Runs a JVM for each line of options, side by side, as they spend much time waiting.
	 */
	static void run(List<String> optionLines, Path directory, Class<?> main, String... arguments) throws Exception {
		Map<Path, Process> processes = new LinkedHashMap<>();
		try {
			for (String options : optionLines) {
				Path output = directory.resolve(options.replaceAll("-XX:|\\W", ""));
				processes.put(output, start(options, output, main, arguments));
			}
			for (Map.Entry<Path, Process> run : processes.entrySet()) {
				boolean passed = run.getValue().waitFor(3, TimeUnit.MINUTES) && run.getValue().exitValue() == 0;
				assertThat(passed).as("passed on %s:%n%s", run.getKey().getFileName(), Files.readString(run.getKey()))
					.isTrue();
			}
		}
		finally {
			processes.values().forEach((process) -> process.destroyForcibly().onExit().join());
		}
	}

	/** In the JVM: a failed assertion ends it, whatever tasks are still waiting. */
	static void exitOnFailure() {
		Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
			failure.printStackTrace();
			System.exit(1);
		});
	}

	private static Process start(String options, Path output, Class<?> main, String... arguments) throws IOException {
		List<String> command = java(options);
		// It comes first, so that the options can override it.
		command.add(1, "-Xmx256m");
		command.addAll(List.of("-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1", "-cp",
				System.getProperty("java.class.path"), main.getName()));
		command.addAll(List.of(arguments));
		return new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile()).start();
	}

	private static List<String> java(String options) {
		List<String> command = new ArrayList<>();
		command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
		command.addAll(List.of(options.split(" ", -1)));
		return command;
	}

}
