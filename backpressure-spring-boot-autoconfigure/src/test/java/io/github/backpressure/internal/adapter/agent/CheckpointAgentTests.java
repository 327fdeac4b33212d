package io.github.backpressure.internal.adapter.agent;

import java.io.File;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs whatever instruments the JDK in JVMs of its own. */
class CheckpointAgentTests {

	private final List<String> classpath = List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));

	@TempDir
	Path directory;

	@Test
	void attachesItselfAndGuardsWaits() throws Exception {
		run(this.classpath, Scenarios.class.getName(), SocketScenarios.class.getName(),
				HttpClientScenarios.class.getName(), LifecycleScenarios.class.getName());
	}

	@Test
	void usesByteBuddysJavaAgentWhereAttachingIsForbidden() throws Exception {
		String jar = this.classpath.stream().filter((entry) -> entry.contains("byte-buddy-agent")).findAny().get();
		run(this.classpath, "-XX:+DisableAttachMechanism", "-javaagent:" + jar, Scenarios.class.getName(),
				SocketScenarios.class.getName());
	}

	@Test
	void startFailsWithTheCureWhereAttachingIsForbidden() throws Exception {
		assertThat(run(this.classpath, "-XX:+DisableAttachMechanism", FailedStart.class.getName()))
			.contains("'backpressure.checkpoints.agent' is true, but this JVM does not let an agent attach itself")
			.contains("-javaagent:");
	}

	@Test
	void startFailsWithTheCureWithoutByteBuddy() throws Exception {
		assertThat(run(this.classpath.stream().filter((entry) -> !entry.contains("byte-buddy")).toList(),
				FailedStart.class.getName()))
			.contains("Byte Buddy is missing", "net.bytebuddy:byte-buddy-agent");
	}

	private String run(List<String> classpath, String... arguments) throws Exception {
		List<String> command = new ArrayList<>(List.of(
				Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m",
				"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", String.join(File.pathSeparator, classpath)));
		command.addAll(List.of(arguments));
		Path log = this.directory.resolve("output");
		Process process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
		try {
			boolean passed = process.waitFor(3, TimeUnit.MINUTES) && process.exitValue() == 0;
			assertThat(passed).as(Files.readString(log)).isTrue();
			return Files.readString(log);
		}
		finally {
			process.destroyForcibly().onExit().join();
		}
	}

	/** Runs the tests of the named classes. */
	static final class Scenarios {

		public static void main(String[] classes) {
			SummaryGeneratingListener listener = new SummaryGeneratingListener();
			LauncherFactory.create()
				.execute(LauncherDiscoveryRequestBuilder.request()
					.selectors(Stream.of(classes).map(DiscoverySelectors::selectClass).toList())
					.build(), listener);
			TestExecutionSummary summary = listener.getSummary();
			summary.printFailuresTo(new PrintWriter(System.out, true, StandardCharsets.UTF_8), 20);
			System.exit((summary.getTestsSucceededCount() > 0 && summary.getTotalFailureCount() == 0) ? 0 : 1);
		}

	}

	/** Starts without the agent, and prints what a user reads after asking for it. */
	static final class FailedStart {

		public static void main(String[] args) {
			TestApplication app = new TestApplication();
			app.with().run((context) -> assertThat(context).hasNotFailed());
			app.with("checkpoints.agent=true").run((context) -> System.out.println(TestApplication.failure(context)));
		}

	}

}
