package io.github.backpressure.dispatch;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

import org.junit.jupiter.api.Test;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class FamilyTests {

	@Test
	void tasksThatEachStartTheNextBeforeEndingDoNotKeepTheirForebears() {
		Family latest = new Family(null, Thread.currentThread(), null);
		Reference<Family> first = new WeakReference<>(latest);
		for (int generation = 0; generation < 10; generation++) {
			Family parent = latest;
			latest = new Family(null, Thread.currentThread(), parent);
			parent.dissolve();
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
