package io.github.backpressure.sample;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import io.github.backpressure.browser.Browser;
import io.github.backpressure.resource.ResourceMonitor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskRejectedException;

import static io.github.backpressure.sample.RunningSample.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** Uses the live view in a browser, on an application that exposes nothing else. */
class LiveViewTests {

	private static final String MARKUP = "<img src=x>&amp;";

	private static final String REPORTS = "details:nth-of-type(1)";

	private static final String ZIPS = "details:nth-of-type(2)";

	private static final String MAIL = "details:nth-of-type(3)";

	private static final String WEBHOOKS = "details:nth-of-type(4)";

	@AutoClose
	private static final Browser browser = new Browser();

	private static ConfigurableApplicationContext context;

	private static String port = "0";

	@BeforeAll
	static void start() {
		String reports = "backpressure.executors.reports.";
		String zips = "backpressure.executors.zips.";
		String mail = "backpressure.executors[" + MARKUP + "].";
		context = new SpringApplicationBuilder(Application.class, Freezer.class)
			.properties("spring.config.name=none", "server.address=127.0.0.1", "server.port=" + port,
					"server.servlet.context-path=/shop", "management.endpoints.web.base-path=/ops",
					"management.endpoints.web.exposure.include=backpressure", reports + "thresholds.db=80%",
					reports + "min-concurrency=0", "backpressure.executors.webhooks.rate=1/h",
					"backpressure.defaults.shutdown.mode=cancel")
			.properties(zips + "strategy=probabilistic", zips + "thresholds.db=80%", zips + "min-concurrency=0",
					zips + "thresholds.cpu=none", zips + "thresholds.heap=none")
			.properties(Map.of("spring.application.name", MARKUP, mail + "capacity", 2, mail + "max-concurrency", 1))
			.run();
		port = context.getEnvironment().getRequiredProperty("local.server.port");
	}

	@AfterAll
	static void stop() {
		context.close();
	}

	@BeforeEach
	void openTheView() {
		browser.open("http://127.0.0.1:" + port + "/shop/ops/backpressure");
		// With more than three queues, cards start closed.
		browser.evaluate("document.querySelectorAll('details').forEach((card) => card.open = true)");
	}

	@Test
	void aHoldIsExplainedWithTheFiguresOfItsChart() throws IOException {
		context.getBean("reports", Executor.class).execute(() -> {
		});
		browser.awaitText(REPORTS,
				(text) -> text
					.contains("Under pressure: held by db",
							"Expected db load is 95% (measured: 95%), and the threshold is 80%.",
							"backpressure.executors.reports.thresholds.db=90%")
					.containsPattern("Load: db\\s+measured 95%\\s+expected 95%\\s+threshold 80%"));
		browser.screenshot("view-narrow", Browser.PHONE);
		assertThat(browser.errors()).isEmpty();
		assertThat(browser.evaluate("performance.getEntriesByType('resource').every((r) => r.name.endsWith('/data'))"))
			.isEqualTo(true);
	}

	@Test
	void aFullQueueNamesItsLimitsAndItsNameStaysText() {
		CompletableFuture<Void> release = new CompletableFuture<>();
		Executor mail = context.getBean(MARKUP, Executor.class);
		try {
			mail.execute(release::join);
			mail.execute(release::join);
			assertThatExceptionOfType(TaskRejectedException.class).isThrownBy(() -> mail.execute(release::join));
			browser.awaitText(MAIL,
					(text) -> text.contains("1 running and 1 waiting", "The limit of 1 task at once is reached.",
							"1 refused, as the queue was full.", "backpressure.executors[" + MARKUP + "].capacity=4"));
		}
		finally {
			release.complete(null);
		}
		browser.awaitText(MAIL, (text) -> text.contains("0 running and 0 waiting"));
		assertThat(browser.text(MAIL + " h2")).isEqualTo(MARKUP);
		assertThat(browser.text("#application")).isEqualTo(MARKUP);
		assertThat(browser.evaluate("document.images.length")).isEqualTo(0L);
	}

	@Test
	void aStuckTaskIsNamedWithItsAge() {
		CompletableFuture<Void> release = new CompletableFuture<>();
		try {
			// The first task shows how long the kind usually takes.
			for (CompletableFuture<?> answer : List.of(CompletableFuture.completedFuture("sent"), release)) {
				context.getBean(MARKUP, Executor.class).execute(answer::join);
			}
			browser.awaitText(MAIL + " .badge", (text) -> text.isEqualTo("Stuck"));
			assertThat(browser.text(MAIL)).contains("Running far longer than usual: 1 task.", "].timeout")
				.containsPattern("LiveViewTests \\(lambda\\) has run for [\\d.]+\\hs")
				.containsPattern("LiveViewTests \\(lambda\\)\\s+1\\s+0");
		}
		finally {
			release.complete(null);
		}
		browser.awaitText(MAIL, (text) -> text.contains("0 running and 0 waiting").doesNotContain("Stuck"));
	}

	@Test
	void aRateIsNamedAsWhatHoldsTheWork() {
		for (int i = 0; i < 3; i++) {
			context.getBean("webhooks", Executor.class).execute(() -> {
			});
		}
		browser.awaitText(WEBHOOKS,
				(text) -> text.contains("Tasks start at the rate of 1/h.", "backpressure.executors.webhooks.rate=2/h"));
	}

	@Test
	void aLostDrawIsNamedAsWhatHoldsTheWork() {
		context.getBean("zips", Executor.class).execute(() -> {
		});
		browser.awaitText(ZIPS, (text) -> text.contains("chosen at random", "backpressure.executors.zips.strategy"));
	}

	@Test
	void aRestartLeavesAGapInTheCharts() {
		eventually().until(() -> browser.stretches(MAIL + " figure", Browser.BLUE) == 1);
		stop();
		browser.awaitText("#connection", (text) -> text.startsWith("Not live. The application cannot be reached."));
		assertThat(browser.text(MAIL + " .badge")).isEqualTo("Unknown");
		start();
		browser.awaitText(MAIL + " .badge", (text) -> text.isEqualTo("Healthy"));
		eventually().until(() -> browser.stretches(MAIL + " figure", Browser.BLUE) == 2);
	}

	@Test
	void aFrozenApplicationIsNotShownAsLive() {
		context.getBean(Freezer.class)
			.during(() -> browser.awaitText("#connection",
					(text) -> text.startsWith("Not live. The application does not answer. The figures are from")));
		browser.awaitText("#connection", (text) -> text.isEqualTo("Live"));
	}

	@EnableAutoConfiguration
	static class Application {

		@Bean
		ResourceMonitor busyDatabase() {
			return () -> Map.of("db", 0.95);
		}

	}

}
