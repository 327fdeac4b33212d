package io.github.backpressure.bench.footprint;

import java.lang.management.ManagementFactory;
import java.util.Map;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;

import org.springframework.context.ConfigurableApplicationContext;

/** The live heap that each queued task adds. */
final class BytesProbe {

	static final Metric EXECUTE = Metric.cost("bytes a task");

	static final Metric ASYNC = Metric.cost("bytes a call");

	private BytesProbe() {
	}

	public static void main(String[] args) {
		Fork.measure(() -> {
			int tasks = Integer.parseInt(args[1]);
			ConfigurableApplicationContext context = new BenchApplication(Subject.parse(args[0]), Backlog.class)
				.capacity(3 * tasks)
				.start();
			Backlog backlog = context.getBean(Backlog.class);
			// Occupies the workers, and loads what the first call loads.
			Backlog.fill(context, 100);
			backlog.add();
			long empty = liveBytes();
			Backlog.fill(context, tasks);
			long executed = liveBytes();
			for (int i = 0; i < tasks; i++) {
				backlog.add();
			}
			long called = liveBytes();
			return Result.of(Map.of(EXECUTE.name(), perTask(executed - empty, tasks), ASYNC.name(),
					perTask(called - executed, tasks)));
		});
	}

	private static double perTask(long bytes, int tasks) {
		return Math.rint(bytes / (double) tasks);
	}

	private static long liveBytes() {
		ManagementFactory.getMemoryMXBean().gc();
		ManagementFactory.getMemoryMXBean().gc();
		return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
	}

}
