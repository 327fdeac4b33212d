package io.github.backpressure.bench.real;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Queues;
import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Child;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Subject;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * The real jobs' service, which submits jobs when the soak asks and counts their ends.
 */
@RestController
class SoakService {

	private final Random random = Options.fromSystemProperties().random("soak");

	private final AtomicLong called = new AtomicLong();

	private final AtomicLong webhooks = new AtomicLong();

	private final AtomicLong completed = new AtomicLong();

	private final AtomicLong throttled = new AtomicLong();

	private final Map<String, Long> lost = new ConcurrentHashMap<>();

	private final ApplicationContext context;

	private final ManagedQueue queue;

	SoakService(ApplicationContext context, Queues queues) {
		this.context = context;
		this.queue = queues.find(BenchApplication.EXECUTOR).orElseThrow();
	}

	public static void main(String[] args) {
		Child.dieWithParent();
		// Java 17's HTTP client keeps any number of idle connections for 20 minutes,
		// which would pass for a leak.
		System.setProperty("jdk.httpclient.connectionPoolSize", Integer.toString(Surroundings.WEBHOOK_CALLERS));
		ConfigurableApplicationContext context = new BenchApplication(Subject.OURS, SoakService.class,
				OrderController.class, FeedJobs.class, ExportJobs.class, TransactionJobs.class, WebhookJobs.class)
			.properties("spring.datasource.url=" + args[0], "server.url=" + args[1], "logging.level.root=warn",
					"logging.register-shutdown-hook=false")
			.startWeb();
		SoakService service = context.getBean(SoakService.class);
		Runtime.getRuntime().addShutdownHook(new Thread(() -> {
			context.close();
			System.out.println(service.queue.snapshot().lastShutdown());
			System.out.println("Final counts " + JsonMapper.shared().writeValueAsString(service.counts()));
		}));
		System.out.println("Serving on port " + context.getEnvironment().getProperty("local.server.port") + ".");
	}

	/** Submits the jobs of {@code a-day}, in another order each time. */
	@PostMapping("/days")
	void submitDay(@RequestParam double scale) {
		List<Job> jobs = new RealJobs(this.random, scale).aDay();
		for (Job job : jobs) {
			this.called.incrementAndGet();
			if (job.type() == Job.Type.WEBHOOK) {
				this.webhooks.incrementAndGet();
			}
			job.call(this.context.getBean(job.type().bean)).whenComplete((value, failure) -> countEnd(failure));
		}
	}

	private void countEnd(@Nullable Throwable failure) {
		if (failure == null) {
			this.completed.incrementAndGet();
		}
		else if (Throttled.isThrottled(failure)) {
			this.throttled.incrementAndGet();
		}
		else {
			this.lost.merge(NestedExceptionUtils.getMostSpecificCause(failure).toString(), 1L, Long::sum);
		}
	}

	@GetMapping("/counts")
	Counts counts() {
		QueueSnapshot snapshot = this.queue.snapshot();
		return new Counts(this.called.get(), this.webhooks.get(), this.completed.get(), this.throttled.get(),
				Map.copyOf(this.lost), snapshot.submitted(), snapshot.queued() + snapshot.running(),
				snapshot.outcomes());
	}

	/**
	 * What the callers saw, and what the queue counted.
	 *
	 * @param called calls of asynchronous methods
	 * @param webhooks those of the calls that post a webhook, and so store no row
	 * @param completed futures that completed
	 * @param throttled futures that failed with 429
	 * @param lost futures that failed otherwise, by cause
	 * @param submitted the queue's submissions
	 * @param unfinished the queue's queued and running tasks
	 * @param outcomes the queue's outcomes
	 */
	record Counts(long called, long webhooks, long completed, long throttled, Map<String, Long> lost, long submitted,
			int unfinished, Map<Outcome, Long> outcomes) {

		/** Returns how many futures have neither completed nor been throttled. */
		long open() {
			return this.called - this.completed - this.throttled;
		}

	}

}
