package io.github.backpressure.bench.endurance;

import java.time.Duration;
import java.util.List;
import java.util.Random;

import io.github.backpressure.Outcome;
import io.github.backpressure.bench.harness.Child;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Sends SIGTERM to an overloaded sample, while requests keep coming. */
final class Terminations {

	private static final String THUMBNAILS = "--backpressure.executors.thumbnails.";

	private static final List<Plan> PLANS = List.of(new Plan("drain", "50s"), new Plan("cancel", "20s"),
			new Plan("drain", "200ms"), new Plan("abort", "20s"));

	private Terminations() {
	}

	static void run(int times) throws Exception {
		Random random = new Random(1);
		for (int i = 0; i < times; i++) {
			Plan plan = PLANS.get(i % PLANS.size());
			try (Sample sample = new Sample("sigterm-" + i, THUMBNAILS + "capacity=12",
					THUMBNAILS + "shutdown.mode=" + plan.mode(), THUMBNAILS + "shutdown.timeout=" + plan.timeout())) {
				Traffic traffic = new Traffic(sample, 100);
				await().atMost(Duration.ofMinutes(1)).until(() -> traffic.refused.get() > 0);
				Thread.sleep(random.nextInt(1000));
				assertThat(traffic.otherStatuses).as("other statuses before SIGTERM").isEmpty();
				sample.jvm.terminate();
				traffic.stop();
				check(plan, sample.jvm, traffic);
			}
		}
		System.out.printf("SIGTERM: passed %d times%n", times);
	}

	private static void check(Plan plan, Child jvm, Traffic traffic) {
		long completed = count(jvm, "thumbnails", "completed");
		long cancelled = reported(jvm, "thumbnails", "cancelled");
		long aborted = reported(jvm, "thumbnails", "aborted") + reported(jvm, "thumbnails", "still running");
		System.out.printf(
				"  %-6s %-5s accepted %s = completed %d + reported as cancelled %d + as aborted or still running %d%n",
				plan.mode(), plan.timeout(), traffic.accepted, completed, cancelled, aborted);
		assertThat(completed + cancelled + aborted).as("finished or reported").isEqualTo(traffic.accepted.get());
		assertThat(count(jvm, "thumbnails", "rejected")).as("rejected").isEqualTo(traffic.refused.get());
		// Tomcat gives these itself as it stops; the counts show that no job came of
		// them.
		assertThat(traffic.otherStatuses).as("statuses other than 202 and 503").isSubsetOf(400, 404);
		// An aborted job may have got as far as its notification.
		assertThat(count(jvm, "notifications", "completed")).as("notified").isBetween(completed, completed + aborted);
		if (plan.equals(PLANS.get(0))) {
			assertThat(completed).as("completed by a drain with time enough").isEqualTo(traffic.accepted.get());
		}
		for (String queue : List.of("thumbnails", "notifications", "albums")) {
			long outcomes = 0;
			for (Outcome outcome : Outcome.values()) {
				outcomes += count(jvm, queue, outcome.label());
			}
			assertThat(count(jvm, queue, "submitted") - outcomes).as("submissions to %s without an outcome", queue)
				.isBetween(0L, reported(jvm, queue, "still running"));
		}
	}

	private static long count(Child jvm, String queue, String name) {
		return Long.parseLong(jvm.awaitOutput("Final " + queue + " " + name + "=(\\d+)"));
	}

	private static long reported(Child jvm, String queue, String outcome) {
		return Long.parseLong(jvm.awaitOutput("Queue '" + queue + "' shut down .* " + outcome + "=(\\d+)"));
	}

	private record Plan(String mode, String timeout) {
	}

}
