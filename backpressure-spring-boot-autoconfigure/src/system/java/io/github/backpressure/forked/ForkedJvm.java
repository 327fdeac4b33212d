package io.github.backpressure.forked;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import io.github.backpressure.autoconfigure.BackpressureCheckpointAutoConfiguration;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

import static org.assertj.core.api.Assertions.assertThat;

/** A class's {@code main} in a JVM of its own, which ends if it runs out of heap. */
public final class ForkedJvm implements AutoCloseable {

	private final Process process;

	private final Path output;

	public ForkedJvm(Path directory, Class<?> main, String... arguments) throws IOException {
		List<String> command = new ArrayList<>(
				List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m", "-XX:+UseG1GC",
						"-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1", "-cp",
						System.getProperty("java.class.path"), main.getName()));
		command.addAll(List.of(arguments));
		this.output = Files.createTempFile(directory, main.getSimpleName(), ".log");
		this.process = new ProcessBuilder(command).redirectErrorStream(true)
			.redirectOutput(this.output.toFile())
			.start();
	}

	/**
	 * In the JVM: an application that has the starter, and no other auto-configuration.
	 */
	public static SpringApplicationBuilder application(Class<?>... sources) {
		Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
			failure.printStackTrace();
			Runtime.getRuntime().halt(1);
		});
		return new SpringApplicationBuilder(sources).sources(Starter.class)
			.web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.properties("logging.level.root=warn");
	}

	public String output() throws IOException {
		return Files.readString(this.output);
	}

	public void awaitSuccess() throws IOException, InterruptedException {
		boolean succeeded = this.process.waitFor(90, TimeUnit.SECONDS) && this.process.exitValue() == 0;
		assertThat(succeeded).as("succeeded:%n%s", output()).isTrue();
	}

	/** Kills the JVM, as {@code kill -9} does. */
	@Override
	public void close() {
		this.process.destroyForcibly().onExit().join();
	}

	@ImportAutoConfiguration({ BackpressureAutoConfiguration.class, BackpressureCheckpointAutoConfiguration.class })
	static class Starter {

	}

}
