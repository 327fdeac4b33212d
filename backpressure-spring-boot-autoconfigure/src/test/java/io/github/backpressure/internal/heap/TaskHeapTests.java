package io.github.backpressure.internal.heap;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class TaskHeapTests {

	private static final long MEGABYTE = 1_000_000;

	@ParameterizedTest
	@ValueSource(longs = { 400, 4_000, 40_000 })
	void garbageDoesNotHideWhatACollectionFoundLive(long allocatedMegabytes) {
		TaskHeap task = new TaskHeap(new KindHeap(), 1000.0 * MEGABYTE);
		task.add(allocatedMegabytes * MEGABYTE);
		task.onCollection(300.0 * MEGABYTE, (double) task.allocated());
		assertThat(task.held() / MEGABYTE).isBetween(249.0, 300.0);
	}

}
