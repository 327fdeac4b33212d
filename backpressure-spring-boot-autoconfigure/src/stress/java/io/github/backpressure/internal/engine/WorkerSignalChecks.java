package io.github.backpressure.internal.engine;

import java.nio.file.Files;
import java.nio.file.Path;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the {@link WorkerSignalRaces} on real processors, which may reorder what a model
 * cannot.
 */
class WorkerSignalChecks {

	@Test
	void noWakeUpIsLost() throws Exception {
		Path directory = Files.createDirectories(Path.of("target", "jcstress"));
		Path log = directory.resolve("output.txt");
		Process jcstress = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp",
				System.getProperty("java.class.path"), "org.openjdk.jcstress.Main", "-v", "-m", "quick", "-c", "2",
				"-f", "1", "-fsm", "1", "-sc", "false", "-af", "NONE", "-jvmArgs", "-XX:+TieredCompilation", "-time",
				"500", "-iters", System.getProperty("stress.effort", "1"))
			.directory(directory.toFile())
			.redirectErrorStream(true)
			.redirectOutput(log.toFile())
			.start();
		try {
			assertThat(jcstress.waitFor()).as("the exit code; see %s", log).isZero();
		}
		finally {
			jcstress.destroy();
		}
		// It also exits with zero when it has found nothing to run.
		assertThat(Files.readString(log)).contains("[OK] " + WorkerSignalRaces.class.getName());
	}

}
