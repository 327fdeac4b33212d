package io.github.backpressure.heap;

import java.nio.file.Path;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that wait first and allocate afterwards, on an untuned executor. */
class CheckpointHeapTests {

	@TempDir
	Path directory;

	@Test
	void largeExportsInARowAfterManySmallOnesAllSucceed() throws Exception {
		SmallJvm.runOnEachCollector(this.directory, CheckpointScenarios.class, "exports");
	}

	@Test
	void feedsOfWhichAFewParseToAThirdOfTheHeapAllSucceed() throws Exception {
		SmallJvm.runOnEachCollector(this.directory, CheckpointScenarios.class, "feeds");
	}

}
