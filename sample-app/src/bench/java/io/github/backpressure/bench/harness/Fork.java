package io.github.backpressure.bench.harness;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import org.springframework.util.Assert;

import io.github.backpressure.Queues;

/** Runs one measurement in a fresh JVM. */
public final class Fork {

	/** The time to start a JVM and to fill its heap, on a busy machine. */
	private static final int START_SECONDS = 45;

	/** The status of {@code -XX:+ExitOnOutOfMemoryError}. */
	private static final int OUT_OF_MEMORY = 3;

	private final Options options;

	private final List<String> flags;

	private final List<String> classpath = new ArrayList<>(
			List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1)));

	private long limitSeconds = 120;

	public Fork(Options options) {
		this.options = options;
		this.flags = new ArrayList<>(options.jvmFlags());
	}

	/** Runs a main class that calls {@link #measure}, and prints a line of progress. */
	public static Result run(Options options, String label, Class<?> main, Object... arguments) {
		return new Fork(options).run(label, main, arguments);
	}

	/** Sets the maximum heap, unless {@code bench.jvm} does. */
	public Fork heap(int megabytes) {
		this.flags.set(0, "-Xmx" + megabytes + "m");
		return this;
	}

	/**
	 * Adds a library for which the build has written a class path. An artifact that is
	 * there already keeps its version.
	 */
	public Fork library(String name) {
		Path file = location(Fork.class).resolveSibling("bench-libraries").resolve(name + ".classpath");
		List<Path> present = this.classpath.stream().map(Fork::artifactDirectory).toList();
		try {
			Stream.of(Files.readString(file).split(File.pathSeparator, -1))
				.filter((jar) -> !present.contains(artifactDirectory(jar)))
				.forEach(this.classpath::add);
			return this;
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** In a Maven repository, this holds every version of the jar. */
	private static Path artifactDirectory(String jar) {
		return Path.of(jar, "..", "..").normalize();
	}

	/** Puts the build that the subject names in place of ours. */
	public Fork subject(Subject subject) {
		if (subject.isReleased()) {
			Path jar = this.options.released()
				.orElseThrow(() -> new IllegalArgumentException(
						"The subject 'released' needs bench.released, the path of an autoconfigure jar"));
			Path ours = location(Queues.class);
			Assert.state(this.classpath.removeIf((entry) -> Path.of(entry).toAbsolutePath().normalize().equals(ours)),
					() -> ours + " is not on the class path");
			this.classpath.add(jar.toString());
		}
		return this;
	}

	/** Says when the JVM cuts its run off. One that outlasts this by far has hung. */
	public Fork cutOff(double seconds) {
		this.limitSeconds = (long) seconds + START_SECONDS;
		return this;
	}

	/** Runs a main class that calls {@link #measure}, and prints a line of progress. */
	public Result run(String label, Class<?> main, Object... arguments) {
		List<String> command = new ArrayList<>(command(main));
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

	/** Returns the command line, up to the program's arguments. */
	List<String> command(Class<?> main) {
		List<String> command = new ArrayList<>(List.of(this.options.java()));
		command.addAll(this.flags);
		command.addAll(List.of("-cp", String.join(File.pathSeparator, this.classpath), main.getName()));
		return command;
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

	private static Path location(Class<?> type) {
		return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString())).normalize();
	}

	private Result read(Process process) throws IOException {
		CompletableFuture<Process> ended = process.onExit().orTimeout(this.limitSeconds, TimeUnit.SECONDS);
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
			return Result.failed("hung: no answer in " + this.limitSeconds + " s");
		}
		if (status == OUT_OF_MEMORY) {
			return Result.failed("out of memory");
		}
		return result.orElseThrow(() -> new IllegalStateException("The measured JVM ended with status " + status));
	}

}
