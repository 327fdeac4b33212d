package io.github.backpressure.heap;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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
	void backlogIsRefusedWhereARequestedCollectionIsConcurrentOrUnreported() throws Exception {
		List<String> options = new ArrayList<>(List.of("-XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent",
				"-XX:+UseG1GC --limit-modules=java.management,java.logging,java.instrument"));
		for (String optional : List.of("-XX:+UseShenandoahGC",
				"-XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational")) {
			if (SmallJvm.supports(optional)) {
				options.add(optional);
			}
		}
		// Shenandoah reports the unused end of a large array's last region as free.
		SmallJvm.run(options, this.directory, PayloadScenarios.class, "10", "1000", "garbage");
	}

	@Test
	void blockingProducerWaitsForTheHeap() throws Exception {
		SmallJvm.run(List.of("-XX:+UseG1GC"), this.directory, PayloadScenarios.class, "blocking");
	}

	@Test
	void nothingIsRefusedForGarbageRunningTasksOrOtherData() throws Exception {
		SmallJvm.runOnEachCollector(this.directory, PayloadScenarios.class, "standing", "garbage", "running", "other");
	}

	@ParameterizedTest
	@ValueSource(strings = { "predictive", "reactive" })
	void gateShutsForLiveDataOnlyAndReopensByItself(String strategy) throws Exception {
		SmallJvm.runOnEachCollector(this.directory, GateScenarios.class, strategy);
	}

}
