package io.github.backpressure.heap;

import java.nio.file.Path;
import java.util.List;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Programs that are drawn from locks, cache loaders, semaphores, transactions, children
 * and allocation. {@code programs.seed} and {@code programs.draws} choose others.
 */
class DrawnProgramTests {

	@Test
	void whatFinishesOnEightPlainThreadsFinishesHere(@TempDir Path directory) throws Exception {
		SmallJvm.run(List.of("-XX:+UseG1GC"), directory, ProgramScenarios.class,
				System.getProperty("programs.seed", "0"), System.getProperty("programs.draws", "16"));
	}

}
