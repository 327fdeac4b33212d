package io.github.backpressure.replay;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.resource.ResourceSampler;
import jdk.jfr.Recording;

/** Records a real executor: two at a time, twenty naps and one cancelled task. */
public final class RealRecording {

	static final int TASKS = 20;

	static final long NAP_MILLIS = 20;

	static final TaskProfile PROFILE = new TaskProfile("nap", 3, Load.NONE.withCores(0.01));

	private RealRecording() {
	}

	public static Path write(Path file, String queue) throws Exception {
		return write(file, queue, "backpressure.Task", "backpressure.Load");
	}

	static Path write(Path file, String queue, String... events) throws Exception {
		try (Recording recording = new Recording();
				ResourceSampler sampler = ResourceSampler.builder().monitor("db", () -> Map.of("db", 0.3)).build()) {
			List.of(events).forEach(recording::enable);
			sampler.start();
			recording.start();
			work(BackpressureExecutor.builder(queue)
				.settings(QueueSettings.resourceConstraining()
					.threshold("db", 0.6)
					.minConcurrency(2)
					.maxConcurrency(2)
					.build())
				.admission(Admission.builder(sampler).tracker(TaskTracker.create()).build())
				.build());
			recording.dump(file);
		}
		return file;
	}

	private static void work(BackpressureExecutor executor) throws Exception {
		CountDownLatch submitted = new CountDownLatch(1);
		Callable<Object> nap = () -> {
			submitted.await();
			Thread.sleep(NAP_MILLIS);
			return null;
		};
		try (executor) {
			List<Future<Object>> futures = new ArrayList<>();
			for (int i = 0; i < TASKS; i++) {
				futures.add(executor.submit(nap, PROFILE));
			}
			executor.submit(nap, PROFILE).cancel(false);
			submitted.countDown();
			for (Future<Object> future : futures) {
				future.get();
			}
		}
	}

}
