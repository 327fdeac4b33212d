package io.github.backpressure.bench.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs one measurement in a fresh JVM. */
public final class Fork {

	private static final int LIMIT_SECONDS = 120;

	/** The status of {@code -XX:+ExitOnOutOfMemoryError}. */
	private static final int OUT_OF_MEMORY = 3;

	private Fork() {
	}

	/** Runs a main class that calls {@link #measure}, and prints a line of progress. */
	public static Result run(Options options, String label, Class<?> main, Object... arguments) {
		List<String> command = new ArrayList<>(List.of(options.java()));
		command.addAll(options.jvmFlags());
		command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
		Stream.of(arguments).map(String::valueOf).forEach(command::add);
		return Steal.undisturbed(label, () -> {
			try {
				return read(new ProcessBuilder(command).redirectErrorStream(true).start());
			}
			catch (IOException ex) {
				throw new UncheckedIOException(ex);
			}
		});
	}

	/** The body of a measured JVM's main method. */
	public static void measure(Callable<Result> measurement) {
		try {
			measurement.call().exit();
		}
		catch (Exception ex) {
			ex.printStackTrace(System.out);
			Runtime.getRuntime().halt(1);
		}
	}

	private static Result read(Process process) throws IOException {
		CompletableFuture<Process> ended = process.onExit().orTimeout(LIMIT_SECONDS, TimeUnit.SECONDS);
		CompletableFuture<Process> gone = ended.exceptionallyCompose((timeout) -> {
			process.toHandle().destroyForcibly();
			return process.onExit();
		});
		Optional<Result> result = Optional.empty();
		try (BufferedReader output = process.inputReader(StandardCharsets.UTF_8)) {
			for (String line = output.readLine(); line != null; line = output.readLine()) {
				if (line.startsWith(Result.PREFIX)) {
					result = Optional.of(Result.parse(line));
				}
				else if (!line.startsWith("Terminating due to java.lang.OutOfMemoryError")) {
					System.out.println("    " + line);
				}
			}
		}
		int status = gone.join().exitValue();
		if (ended.isCompletedExceptionally()) {
			return Result.failed("no end in " + LIMIT_SECONDS + " s");
		}
		if (status == OUT_OF_MEMORY) {
			return Result.failed("out of memory");
		}
		return result.orElseThrow(() -> new IllegalStateException("The measured JVM ended with status " + status));
	}

}
