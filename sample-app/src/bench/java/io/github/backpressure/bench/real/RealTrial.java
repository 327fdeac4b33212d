package io.github.backpressure.bench.real;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.context.ApplicationContext;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Conditions;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Peers;
import io.github.backpressure.bench.harness.Progress;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;
import io.github.backpressure.bench.harness.Warmth;

/** One run of a real workload on one subject, in a web service of its own. */
final class RealTrial {

	private static final int WARM_UP_JOBS = 10;

	private RealTrial() {
	}

	static Result fork(RealWorkload workload, Subject subject, double cutOffSeconds, Surroundings surroundings,
			Options options) {
		Fork fork = new Fork(options);
		workload.jobs(options).stream().map((job) -> job.type().library).distinct().forEach(fork::library);
		Stream<Object> arguments = Stream.concat(Stream.of(workload, subject, cutOffSeconds),
				surroundings.properties().stream());
		Result result = fork.subject(subject)
			.cutOff(Warmth.totalSeconds(options.limitSeconds(), cutOffSeconds, options))
			.run(workload.label() + " " + subject, RealTrial.class, arguments.toArray());
		surroundings.stopRequests();
		return result;
	}

	public static void main(String[] args) {
		Fork.measure(() -> run(RealWorkload.valueOf(args[0]), Subject.parse(args[1]), Double.parseDouble(args[2]),
				Arrays.copyOfRange(args, 3, args.length)));
	}

	private static Result run(RealWorkload workload, Subject subject, double cutOffSeconds, String[] properties) {
		Options options = Options.fromSystemProperties();
		List<Job> jobs = workload.jobs(options);
		List<Job.Type> types = jobs.stream().map(Job::type).distinct().toList();
		Class<?>[] beans = Stream.concat(Stream.of(OrderController.class), types.stream().map((type) -> type.bean))
			.distinct()
			.toArray(Class<?>[]::new);
		ApplicationContext context = new BenchApplication(subject, beans)
			.capacity(Math.max(Peers.CAPACITY, jobs.size()))
			.agent(workload.needsAgent())
			.properties(properties)
			.startWeb();
		// Loads the jobs' classes. These calls bypass the proxy, so the executor stays
		// cold.
		for (int i = 0; i < WARM_UP_JOBS; i++) {
			types.forEach(
					(type) -> new Job(type, 100, 0).call(AopProxyUtils.getSingletonTarget(context.getBean(type.bean))));
		}
		return new Conditions(subject, options.live(), options).during(context, () -> Warmth
			.measure(options.limitSeconds(), cutOffSeconds, options, () -> runBatch(jobs, subject, context)));
	}

	private static Result runBatch(List<Job> jobs, Subject subject, ApplicationContext context) {
		String serverUrl = context.getEnvironment().getRequiredProperty("server.url");
		tell(serverUrl + "/requests/start/" + context.getEnvironment().getProperty("local.server.port"));
		Throttled throttled = new Throttled(jobs);
		Result batch = Progress.timed(jobs, (job) -> throttled.count(job.call(context.getBean(job.type().bean))));
		return batch.and(Result.parse(tell(serverUrl + "/requests/finish"))).and(throttled.result(subject));
	}

	private static String tell(String url) {
		try (InputStream reply = URI.create(url).toURL().openStream()) {
			return new String(reply.readAllBytes(), StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
