package io.github.backpressure.bench.admission;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Queues;
import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Peers;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;

import org.springframework.context.ConfigurableApplicationContext;

/** One run of one workload on one subject, in a JVM of its own. */
final class Trial {

	static final double NO_CUT_OFF = Double.POSITIVE_INFINITY;

	private Trial() {
	}

	static Result fork(Workload workload, Subject subject, double cutOffSeconds, Options options) {
		return Fork.run(options, workload.label() + " " + subject, Trial.class, workload, subject, cutOffSeconds);
	}

	public static void main(String[] args) {
		Fork.measure(() -> run(Workload.valueOf(args[0]), Subject.parse(args[1]), Double.parseDouble(args[2])));
	}

	private static Result run(Workload workload, Subject subject, double cutOffSeconds) {
		Options options = Options.fromSystemProperties();
		// Has the arithmetic compiled before the clock starts. The executor stays cold.
		Work.millisPerUnit();
		Scenario scenario = workload.scenario(new Scenarios(options));
		BenchApplication application = new BenchApplication(subject, Jobs.class);
		application.capacity((int) (Peers.CAPACITY * Math.max(1, options.scale())));
		scenario.configure(application);
		ConfigurableApplicationContext context = application.start();
		return Work.holding(options.live(), () -> {
			if (options.hog()) {
				repeat("hog", () -> Work.compute(10));
			}
			if (options.trace() && subject.isOurs()) {
				trace(context.getBean(Queues.class));
			}
			if (cutOffSeconds < NO_CUT_OFF) {
				repeat("cut-off", () -> {
					Work.pause(cutOffSeconds * 1000);
					Result.CUT_OFF.exit();
				});
			}
			return scenario.run(context.getBean(Jobs.class));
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
