package io.github.backpressure.bench.admission;

import org.springframework.context.ConfigurableApplicationContext;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Conditions;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Peers;
import io.github.backpressure.bench.harness.Progress;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;
import io.github.backpressure.bench.harness.Work;

/** One run of one workload on one subject, in a JVM of its own. */
final class Trial {

	private Trial() {
	}

	static Result fork(Workload workload, Subject subject, double cutOffSeconds, Options options) {
		return new Fork(options).subject(subject)
			.cutOff(cutOffSeconds)
			.run(workload.label() + " " + subject, Trial.class, workload, subject, cutOffSeconds);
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
		return new Conditions(subject, options.live(), options).during(context,
				() -> Progress.within(cutOffSeconds, () -> scenario.run(context.getBean(Jobs.class))));
	}

}
