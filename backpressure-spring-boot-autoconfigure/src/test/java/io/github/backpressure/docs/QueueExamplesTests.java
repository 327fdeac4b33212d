package io.github.backpressure.docs;

import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;

import io.github.backpressure.constraint.Admission;
import io.github.backpressure.queue.ResourceConstrainingQueue;
import io.github.backpressure.queue.ResourceConstrainingThreadPool;
import io.github.backpressure.resource.ResourceMonitor;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** The examples of {@code docs/queue.md}. */
class QueueExamplesTests {

	@Test
	void defaultQueueHandsOutItsHead() throws InterruptedException {
		BlockingQueue<String> uploads = ResourceConstrainingQueue.create();

		uploads.put("a.csv");
		assertThat(uploads.take()).isEqualTo("a.csv");
		assertThat(uploads.poll()).isNull();
	}

	@Test
	void busyDatabaseHoldsTheHeadUntilTheThresholdIsRaised() throws InterruptedException {
		ResourceMonitor database = () -> Map.of("db", 0.8);

		ResourceSampler sampler = ResourceSampler.builder().monitor("database", database).build();
		sampler.start();
		ResourceConstrainingQueue<String> imports = ResourceConstrainingQueue.builder()
			.admission(Admission.builder(sampler).build())
			.threshold("db", 0.7)
			.minConcurrency(0)
			.build(new PriorityBlockingQueue<>());

		try (sampler) {
			imports.add("b.csv");
			imports.add("a.csv");
			assertThat(imports.poll()).isNull();
			assertThat(imports.heldBy().resource()).isEqualTo("db");
			imports.setThresholds(Map.of("db", 0.95));
			assertThat(imports.take()).isEqualTo("a.csv");
			imports.finish();
		}
	}

	@Test
	void poolRunsItsTasks() throws Exception {
		ExecutorService pool = new ResourceConstrainingThreadPool(64,
				ResourceConstrainingQueue.builder().build(new LinkedBlockingQueue<>(10_000)));

		assertThat(pool.submit(() -> "done").get()).isEqualTo("done");
		pool.shutdown();
	}

}
