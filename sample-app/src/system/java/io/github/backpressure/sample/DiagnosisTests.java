package io.github.backpressure.sample;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import io.github.backpressure.async.Queued;
import io.github.backpressure.async.TaskKey;
import io.github.backpressure.async.TaskLoad;
import io.github.backpressure.browser.Browser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.client.RestClient;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

import static io.github.backpressure.sample.RunningSample.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Gives an application a fault, and reads in a browser what the live view makes of it.
 */
class DiagnosisTests {

	private static final String GATED = "work.type=resource-constraining";

	private static final String WORK = "details:nth-of-type(1)";

	private static final String MAIL = "details:nth-of-type(2)";

	private static final String HOLDS = " .answers section:first-child";

	@AutoClose
	private static final Browser browser = new Browser();

	private final CountDownLatch release = new CountDownLatch(1);

	private ConfigurableApplicationContext context;

	private Jobs jobs;

	@AfterEach
	void stop() {
		this.release.countDown();
		this.context.close();
		assertThat(browser.errors()).filteredOn((error) -> !error.contains("net::ERR_")).isEmpty();
	}

	@Test
	void tasksThatAreBlockedOnAFullQueueNameIt() throws IOException {
		start(GATED, "mail.capacity=2", "mail.max-concurrency=1", "mail.overflow=block", "mail.block-timeout=10m");
		repeat(30, () -> this.jobs.forward(this.context.getBean("mail", Executor.class), this.release));
		browser.awaitText(WORK + " .badge", (text) -> text.isEqualTo("Blocked by mail"));
		browser.awaitText(WORK + HOLDS, (text) -> text.contains("blocked until the queue mail has room", "Jobs#forward",
				"backpressure.executors.mail.max-concurrency=2"));
		browser.awaitText(MAIL, (text) -> text
			.containsPattern("Blocked until the queue has room: (\\d+) callers\\. Tasks of work among them: \\1\\."));
		assertThat(health()).contains("blocked by queue mail").doesNotContain("held by");
		browser.screenshot("view-blocked", Browser.DESKTOP);
	}

	@Test
	void aMethodThatMostlyFailsShowsItsShareAndTypesButNoMessageOrKey() throws Exception {
		start("work.order=fair", "work.max-concurrency=1");
		repeat(1000, () -> this.jobs.charge("acme", null));
		awaitIdle();
		repeat(5, () -> this.jobs.charge("acme", new ArithmeticException("card 4111")));
		repeat(75, () -> this.jobs.charge("acme", new IllegalStateException("card 4111")));
		browser.awaitText(WORK,
				(text) -> text.contains("Failing: 80% of DiagnosisTests$Jobs#charge",
						"80 of the last 100 tasks failed (80%). The last failure was IllegalStateException.",
						"75 IllegalStateException, 5 ArithmeticException"));
		assertThat(get("/backpressure/data")).doesNotContain("card 4111", "acme");
		repeat(100, () -> this.jobs.charge("acme", null));
		browser.awaitText(WORK, (text) -> text.contains("Healthy", "0 of the last 100 tasks failed"));
	}

	@Test
	void aMethodOfSteadySizeHasOneUsualAndOneLargestHeap() throws Exception {
		start(GATED);
		List<Double> largest = new ArrayList<>();
		for (int round = 1; round <= 5; round++) {
			repeat(40, () -> this.jobs.render(8));
			awaitIdle();
			String completed = String.valueOf(40 * round);
			browser.awaitText(cell("Completed"), (text) -> text.isEqualTo(completed));
			assertThat(megabytes("Usual heap")).isBetween(4.0, 16.0).isLessThanOrEqualTo(megabytes("Largest heap"));
			largest.add(megabytes("Largest heap"));
		}
		assertThat(largest).isSorted().allMatch((size) -> size >= 8 && size <= 24);
		assertThat(browser.text(WORK + " .methods")).contains("Usual heap: the running mean",
				"Largest heap: the most that one task has held");
	}

	@Test
	void aFullHeapNamesTheMethodItsShareAndAValueToTry() {
		start(GATED, "work.thresholds.cpu=none");
		repeat(20, () -> this.jobs.export(this.release));
		browser.awaitText(WORK + HOLDS,
				(text) -> text
					.contains("The heap has no room", "100% heap", "Jobs#export",
							"backpressure.executors.work.thresholds.heap=90%")
					.containsPattern("Expected heap load is (8[1-9]|9\\d|\\d{3})% .* the threshold is 80%")
					.containsPattern("-Xmx\\d+m"));
	}

	@Test
	void tasksThatArePausedAtCheckpointsAreShownThoughNoneIsQueued() throws IOException {
		start(GATED, "work.baseline-concurrency=200", "work.max-concurrency=200");
		CountDownLatch answer = new CountDownLatch(1);
		repeat(150, () -> this.jobs.fetchAndCompute(answer, this.release));
		eventually().until(() -> work().snapshot().running() == 150);
		answer.countDown();
		browser.awaitText(WORK,
				(text) -> text.containsPattern("running, 1\\d\\d paused at checkpoints and 0 waiting")
					.contains("Started tasks are paused at checkpoints")
					.doesNotContain("No work is waiting", "Healthy"));
		browser.screenshot("view-paused", Browser.DESKTOP);
	}

	@Test
	void anElasticQueueShowsTheRunTimeOfEachMethod() {
		start("work.type=elastic");
		this.jobs.render(0);
		this.jobs.nap(Duration.ofSeconds(1));
		browser.awaitText(WORK + " tbody", (text) -> text.containsPattern("Jobs#nap(\\s+\\d){4}\\s+[\\d.]+\\hs\\s")
			.containsPattern("Jobs#render(\\s+\\d){4}\\s+[\\d.]+\\hm?s"));
	}

	@Test
	void aMethodWithoutCheckpointsIsToldWhatWouldLiftTheBaseline() throws IOException {
		start(GATED);
		repeat(5000, this.jobs::call);
		browser.awaitText(WORK + " .badge", (text) -> text.endsWith("8 at once, for lack of checkpoints"));
		browser.awaitText(WORK + HOLDS, (text) -> text
			.contains("Jobs#call, with 8 tasks started", "backpressure.checkpoints.agent=true", "RestClient.Builder",
					"WebClient.Builder", "backpressure.executors.work.baseline-concurrency=16")
			.containsPattern("@TaskLoad\\(heap = \"\\d+MB\"\\)"));
		assertThat(health()).contains("8 at once, for lack of checkpoints").doesNotContain("held by");
		browser.screenshot("view-baseline", Browser.DESKTOP);
	}

	@Test
	void aMethodAtItsOwnLimitIsNamedBesideAnother() {
		start(GATED, "work.baseline-concurrency=2", "work.min-concurrency=0", "work.thresholds.heap=none");
		// Of two methods that run as many, the first by name would be taken.
		repeat(2, () -> this.jobs.run(() -> await(this.release)));
		repeat(5, () -> this.jobs.runFor("acme", () -> await(this.release)));
		browser.awaitText(WORK + HOLDS, (text) -> text.contains("A method may run 2 at once", "Jobs#runFor, with")
			.doesNotContain("baseline-concurrency"));
	}

	@Test
	void hungWorkersAreNotToldToBecomeMore() throws Exception {
		start("work.max-concurrency=2");
		this.jobs.run(Thread::yield);
		awaitIdle();
		repeat(3, () -> this.jobs.run(() -> await(this.release)));
		browser.awaitText(WORK + HOLDS,
				(text) -> text.contains("Most running tasks are stuck").doesNotContain("max-concurrency=4"));
	}

	@Test
	void tasksThatCallAQueuedMethodAreShownOnBothCards() {
		start(GATED, "mail.max-concurrency=1");
		Mailer mailer = this.context.getBeanFactory().createBean(Mailer.class);
		repeat(4, () -> this.jobs.run(() -> mailer.send(this.release)));
		browser.awaitText(MAIL, (text) -> text.contains("each on its own thread: 3 callers", "Mailer#send"));
		browser.awaitText(WORK, (text) -> text.contains("Blocked by mail", "Blocked until mail has room: 3 tasks."));
	}

	@ParameterizedTest
	@CsvSource({ "per-key.max-concurrency=1, its limit of 1 task at once, per-key.max-concurrency=2",
			"per-key.rate=1/h, at the rate of 1/h, per-key.rate=2/h" })
	void aLimitForEachKeyIsNamedWithoutTheKey(String setting, String cause, String advice) {
		start("work." + setting);
		repeat(3, () -> this.jobs.runFor("acme", () -> await(this.release)));
		browser.awaitText(WORK + HOLDS, (text) -> text.contains(cause, "backpressure.executors.work." + advice));
		assertThat(get("/backpressure/data")).doesNotContain("acme");
	}

	@Test
	void aRetryAfterIsNamedThoughItsWaitersTakeEveryThread() {
		start("work.rate=50/s", "work.max-concurrency=2", "work.shutdown.mode=abort");
		RestClient client = this.context.getBean(RestClient.class);
		String url = url("").replace("/actuator", "/busy");
		repeat(10, () -> this.jobs.run(() -> client.get().uri(url).retrieve().toBodilessEntity()));
		browser.awaitText(WORK, (text) -> text.contains("A service has answered with Retry-After",
				"backpressure.executors.work.rate=25/s", "TooManyRequests"));
	}

	/** Starts an application with these executor settings, and opens its view. */
	private void start(String... settings) {
		SpringApplicationBuilder application = new SpringApplicationBuilder(Application.class, Jobs.class).properties(
				"spring.config.name=none", "server.address=127.0.0.1", "server.port=0",
				"management.endpoints.web.exposure.include=backpressure,health",
				"management.endpoint.health.show-details=always", "backpressure.defaults.shutdown.mode=cancel",
				"logging.level.org.springframework.aop.interceptor=off");
		for (String setting : settings) {
			application.properties("backpressure.executors." + setting);
		}
		this.context = application.run();
		this.jobs = this.context.getBean(Jobs.class);
		browser.open(url("/backpressure"));
	}

	private String url(String endpoint) {
		return "http://127.0.0.1:" + this.context.getEnvironment().getProperty("local.server.port") + "/actuator"
				+ endpoint;
	}

	private String get(String endpoint) {
		return RestClient.create().get().uri(url(endpoint)).retrieve().body(String.class);
	}

	private String health() {
		return get("/health/backpressure");
	}

	private ManagedQueue work() {
		return this.context.getBean(Queues.class).find("work").orElseThrow();
	}

	private void awaitIdle() throws Exception {
		this.context.getBean(Queues.class).awaitIdle(Duration.ofMinutes(1));
	}

	private static void repeat(int times, Runnable submission) {
		for (int i = 0; i < times; i++) {
			submission.run();
		}
	}

	private static String cell(String label) {
		return WORK + " td[data-label='" + label + "']";
	}

	private static double megabytes(String label) {
		return Double.parseDouble(browser.text(cell(label)).replaceAll("\\hMB", ""));
	}

	@EnableAutoConfiguration
	static class Application {

		@Bean
		RestClient client() {
			return RestClient.builder().requestFactory(new SimpleClientHttpRequestFactory()).build();
		}

		@Bean
		RouterFunction<ServerResponse> busyService() {
			return RouterFunctions.route()
				.GET("/busy", (request) -> ServerResponse.status(429).header("Retry-After", "60").build())
				.build();
		}

	}

	static class Mailer {

		@Queued("mail")
		void send(CountDownLatch release) {
			await(release);
		}

	}

	@Async("work")
	static class Jobs {

		/** Keeps the compiler from leaving out what the jobs allocate. */
		volatile int lastHash;

		void forward(Executor next, CountDownLatch release) {
			next.execute(() -> await(release));
		}

		@TaskKey("#tenant")
		void charge(String tenant, RuntimeException failure) {
			if (failure != null) {
				throw failure;
			}
		}

		void render(int megabytes) {
			byte[] image = new byte[megabytes << 20];
			sleep(Duration.ofMillis(20));
			this.lastHash = Arrays.hashCode(image);
		}

		@TaskLoad(heap = "T(Runtime).getRuntime().maxMemory() / 4")
		void export(CountDownLatch release) {
			await(release);
		}

		void fetchAndCompute(CountDownLatch answer, CountDownLatch release) {
			Checkpoints.await(() -> await(answer));
			while (release.getCount() > 0) {
				Thread.yield();
			}
		}

		void run(Runnable work) {
			work.run();
		}

		@TaskKey("#tenant")
		void runFor(String tenant, Runnable work) {
			work.run();
		}

		void nap(Duration time) {
			sleep(time);
		}

		/** Reads a megabyte from a client that has no checkpoints. */
		void call() {
			sleep(Duration.ofMillis(500));
			this.lastHash = Arrays.hashCode(new byte[1 << 20]);
		}

	}

	private static void sleep(Duration time) {
		new CompletableFuture<>().completeOnTimeout(null, time.toMillis(), TimeUnit.MILLISECONDS).join();
	}

	private static boolean await(CountDownLatch latch) {
		try {
			latch.await();
			return true;
		}
		catch (InterruptedException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
