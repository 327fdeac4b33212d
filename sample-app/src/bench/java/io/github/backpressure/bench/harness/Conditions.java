package io.github.backpressure.bench.harness;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import org.springframework.context.ApplicationContext;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Queues;

/**
 * What goes on in a measured JVM beside the jobs.
 *
 * @param subject the executor under test
 * @param live the share of the heap that other data keeps live
 * @param options say whether to trace, and whether to keep a core busy
 */
public record Conditions(Subject subject, double live, Options options) {

	/** Makes a measurement under these conditions, which then last until the JVM ends. */
	public Result during(ApplicationContext context, Supplier<Result> measurement) {
		return Work.holding(this.live, () -> {
			if (this.options.hog()) {
				repeat("hog", () -> Work.compute(10));
			}
			if (this.options.trace() && this.subject.isOurs()) {
				trace(context.getBean(Queues.class));
			}
			return measurement.get();
		});
	}

	private static void trace(Queues queues) {
		ManagedQueue queue = queues.find(BenchApplication.EXECUTOR).orElseThrow();
		long start = System.nanoTime();
		repeat("trace", () -> {
			Work.pause(100);
			QueueSnapshot now = queue.snapshot();
			String line = "%5d ms queued=%d running=%d completed=%d %s %s".formatted(
					TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start), now.queued(), now.running(),
					now.count(Outcome.COMPLETED), now.heldBy(), now.admission());
			System.out.println(line.replaceAll("(\\.\\d{3})\\d+", "$1"));
		});
	}

	private static void repeat(String name, Runnable step) {
		new Thread(() -> {
			while (true) {
				step.run();
			}
		}, name).start();
	}

}
