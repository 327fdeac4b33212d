package io.github.backpressure.heap;

import java.io.IOException;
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

	private static final List<String> COLLECTORS = List.of("G1", "Serial", "Parallel", "Z");

	private SmallJvm() {
	}

	/** The JVMs run side by side, since much of their time is spent waiting. */
	static void runOnEachCollector(Path directory, Class<?> main, String... arguments) throws Exception {
		Map<Path, Process> processes = new LinkedHashMap<>();
		try {
			for (String collector : COLLECTORS) {
				Path output = directory.resolve(collector);
				processes.put(output, start(collector, output, main, arguments));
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

	private static Process start(String collector, Path output, Class<?> main, String... arguments) throws IOException {
		List<String> command = new ArrayList<>(
				List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
						"-XX:+Use" + collector + "GC", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError",
						"-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), main.getName()));
		command.addAll(List.of(arguments));
		return new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile()).start();
	}

}
