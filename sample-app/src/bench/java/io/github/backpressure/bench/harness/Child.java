package io.github.backpressure.bench.harness;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** A JVM that runs until it gets a signal, and whose output goes to a file. */
public final class Child implements AutoCloseable {

	private static final Options OPTIONS = Options.fromSystemProperties();

	public static final Path DIRECTORY = OPTIONS.output();

	private final Path log;

	private final Process process;

	/** Starts a JVM with a 256 MB heap. */
	public Child(String name, Class<?> main, List<String> arguments) throws IOException {
		this(name, new Fork(OPTIONS).heap(256), main, arguments);
	}

	public Child(String name, Fork jvm, Class<?> main, List<String> arguments) throws IOException {
		List<String> command = new ArrayList<>(jvm.command(main));
		command.addAll(arguments);
		this.log = Files.createDirectories(DIRECTORY).resolve(name + ".log");
		this.process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(this.log.toFile()).start();
	}

	/** In the child: ends it when its parent goes, which closes the standard input. */
	public static void dieWithParent() {
		Thread watcher = new Thread(() -> {
			try {
				System.in.transferTo(OutputStream.nullOutputStream());
			}
			catch (IOException ex) {
				ex.printStackTrace(System.out);
			}
			Runtime.getRuntime().halt(1);
		});
		watcher.setDaemon(true);
		watcher.start();
	}

	public String output() throws IOException {
		return new String(Files.readAllBytes(this.log), StandardCharsets.UTF_8);
	}

	/** Waits for output that matches, and returns the match's first group. */
	public String awaitOutput(String regex) {
		Pattern pattern = Pattern.compile(regex);
		return await("'" + regex + "' in " + this.log).atMost(Duration.ofMinutes(2))
			.pollInterval(Duration.ofMillis(20))
			.until(() -> {
				boolean alive = this.process.isAlive();
				Matcher matcher = pattern.matcher(output());
				if (matcher.find()) {
					return matcher.group(1);
				}
				assertThat(alive).as("alive, or '%s' in %s", regex, this.log).isTrue();
				return "";
			}, (found) -> !found.isEmpty());
	}

	/** Sends SIGTERM and waits for the end. */
	public void terminate() throws InterruptedException {
		// Process.destroy() would also close the standard input.
		this.process.toHandle().destroy();
		assertThat(this.process.waitFor(1, TimeUnit.MINUTES)).as("ended after SIGTERM; see %s", this.log).isTrue();
	}

	/** Runs a diagnostic command on the JVM. */
	public List<String> jcmd(String command) throws IOException {
		Process jcmd = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
				Long.toString(this.process.pid()), command)
			.redirectErrorStream(true)
			.start();
		return new String(jcmd.getInputStream().readAllBytes(), StandardCharsets.UTF_8).lines().toList();
	}

	/** Returns how many files and sockets the JVM has open. This needs Linux. */
	public long descriptors() throws IOException {
		try (Stream<Path> open = Files.list(Path.of("/proc", Long.toString(this.process.pid()), "fd"))) {
			return open.count();
		}
	}

	/** Sends SIGKILL. */
	@Override
	public void close() {
		this.process.toHandle().destroyForcibly();
		this.process.onExit().join();
	}

}
