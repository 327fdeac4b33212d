package io.github.backpressure.heap;

import java.nio.file.Path;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real executor on each real collector. */
class SmallHeapTests {

	@TempDir
	Path directory;

	@Test
	void backlogThatFillsTheHeapIsRefusedUntilItDrains() throws Exception {
		SmallJvm.runOnEachCollector(this.directory, PayloadScenarios.class, "10", "1024", "8192", "growing");
	}

	@Test
	void nothingIsRefusedForGarbageRunningTasksOrOtherData() throws Exception {
		SmallJvm.runOnEachCollector(this.directory, PayloadScenarios.class, "garbage", "running", "other");
	}

	@ParameterizedTest
	@ValueSource(strings = { "predictive", "reactive" })
	void gateShutsForLiveDataOnlyAndReopensByItself(String strategy) throws Exception {
		SmallJvm.runOnEachCollector(this.directory, GateScenarios.class, strategy);
	}

}
