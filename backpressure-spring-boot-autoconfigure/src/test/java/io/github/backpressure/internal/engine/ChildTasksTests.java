package io.github.backpressure.internal.engine;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

import org.junit.jupiter.api.Test;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class ChildTasksTests {

	@Test
	void tasksThatEachStartTheNextBeforeEndingDoNotKeepTheirForebears() {
		ChildTasks latest = new ChildTasks(Thread.currentThread(), null, null);
		Reference<ChildTasks> first = new WeakReference<>(latest);
		for (int generation = 0; generation < 10; generation++) {
			ChildTasks parent = latest;
			latest = new ChildTasks(Thread.currentThread(), parent, null);
			parent.onParentEnded();
		}
		try {
			eventually(() -> {
				System.gc();
				assertThat(first.get()).isNull();
			});
		}
		finally {
			Reference.reachabilityFence(latest);
		}
	}

}
