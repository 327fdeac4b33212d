package io.github.backpressure.sample;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.browser.Browser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.WebElement;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;

/** Uses the sample's page in a browser, and leaves screenshots in {@code target}. */
@Import(Freezer.class)
class FrontPageTests extends RunningSample {

	/** How long each flood runs. More fills the charts, for a better picture. */
	private static final int FLOOD_SECONDS = Integer.getInteger("screenshot.seconds", 4);

	@AutoClose
	private static final Browser browser = new Browser();

	@Autowired
	private ThreadPoolTaskExecutor bootExecutor;

	private final ScheduledExecutorService refills = Executors.newSingleThreadScheduledExecutor();

	@BeforeEach
	void openThePage() {
		browser.open(url("/"));
	}

	@AfterEach
	void stopTheFloods() throws Exception {
		stopRefills();
		delete("/flood");
		delete("/default-executor/flood");
		queue("thumbnails").resume();
		queue("notifications").resume();
		eventually().until(() -> this.bootExecutor.getActiveCount() == 0);
		this.queues.awaitIdle(Duration.ofSeconds(60));
		queue("thumbnails")
			.reconfigure((settings) -> settings.capacity(500).maxConcurrency(500).overflow(Overflow.REJECT));
		queue("notifications")
			.reconfigure((settings) -> settings.capacity(200).maxConcurrency(16).blockTimeout(Duration.ofSeconds(10)));
	}

	@Test
	void bothFloodsShowSideBySideWithTheirRequestTimes() throws Exception {
		assertThat(browser.find("#boot").getRect().getY()).isEqualTo(browser.find("#starter").getRect().getY());

		whileBootsThreadsAreTaken(() -> {
			flood("#boot", 5000);
			browser.awaitText("#boot .badge.busy", (text) -> text.isEqualTo("8 running, 5,000 waiting"));
			browser.awaitText("#starter .badge", (text) -> text.isEqualTo("Idle"));
			assertThat(browser.find("#boot .flood").isEnabled()).isFalse();
		});
		// The gateway takes 53 notifications a second, so this lasts 90 s on any machine.
		watchFlood("#boot", "5,000 accepted and 0 refused");

		queue("thumbnails").pause();
		flood("#starter", 600);
		browser.awaitText("#boot .progress",
				(text) -> text.containsPattern("Ended: [\\d,]+ completed, [\\d,]+ cancelled"));
		browser.awaitText("#starter .progress", (text) -> text.contains("500 accepted and 100 refused"));
		queue("thumbnails").resume();
		keepTheStarterFlooded();
		watchFlood("#starter", "accepted and [\\d,]+ refused");
		browser.awaitText("#view details",
				(text) -> text
					.contains("refused, as the queue was full", "ThumbnailService#create", "Load: connections")
					.containsPattern("Causes of waiting in the last 10\\hs: \\d+%"));
		browser.screenshot("sample", Browser.DESKTOP);
		browser.screenshot("sample-narrow", Browser.PHONE);
		assertThat(browser.errors()).isEmpty();

		browser.resize(Browser.DESKTOP, 900);
		queue("thumbnails").pause();
		stopRefills();
		eventually().until(browser.find("#starter .stop")::isEnabled);
		browser.find("#starter .stop").click();
		browser.awaitText("#starter .progress",
				(text) -> text.contains("Ended:", "cancelled").doesNotContain("failed"));
		browser.awaitText("#starter .badge", (text) -> text.isEqualTo("Idle"));
		assertThat(queue("thumbnails").snapshot().count(Outcome.FAILED)).isZero();
	}

	@Test
	void theViewShowsAFloodAndWhatItsMethodCosts() throws IOException {
		browser.open(url("/actuator/backpressure"));
		post("/flood");
		keepTheStarterFlooded();
		eventually().until(() -> queue("thumbnails").snapshot().oldestAge().toSeconds() >= FLOOD_SECONDS);
		browser.awaitText("details", (text) -> text.contains("Under pressure", "of a capacity of 500")
			.containsPattern("ThumbnailService#create\\s+[1-9].*\\d\\hMB"));
		browser.screenshot("view", Browser.DESKTOP);
		assertThat(browser.errors()).isEmpty();
	}

	@Test
	void stopLetsRunningJobsComplete() {
		// A job's last step is to submit its notification, so none can end meanwhile.
		queue("notifications")
			.reconfigure((settings) -> settings.capacity(1).maxConcurrency(1).blockTimeout(Duration.ofMinutes(1)));
		queue("notifications").pause();
		flood("#boot", 100);
		eventually().until(() -> queue("notifications").snapshot().blockedNow() == 8);
		eventually().until(browser.find("#boot .stop")::isEnabled);
		browser.find("#boot .stop").click();
		browser.awaitText("#boot .progress", (text) -> text.contains("So far: 1 completed, 91 cancelled in"));
		queue("notifications").resume();
		browser.awaitText("#boot .progress", (text) -> text.contains("Ended: 9 completed, 91 cancelled in"));
	}

	@Test
	void aBlockedFloodLeavesThePageLiveAndCanBeStopped() {
		queue("thumbnails")
			.reconfigure((settings) -> settings.capacity(20).maxConcurrency(20).overflow(Overflow.BLOCK));
		queue("thumbnails").pause();
		flood("#starter", 100);
		browser.awaitText("#starter .progress",
				(text) -> text.contains("20 accepted and 0 refused, with 80 not submitted.")
					.containsPattern("So far: 0 completed in ([4-9]|\\d\\d)[\\d.]*\\hs"));
		assertThat(browser.text("#starter")).contains("accepts at most 20.");
		assertThat(browser.text("#starter .problem")).isEmpty();
		assertThat(browser.text("#view summary")).contains("1 caller blocked.");
		browser.find("#starter .stop").click();
		browser.awaitText("#starter .progress", (text) -> text.contains("Ended: 0 completed, 100 cancelled"));
	}

	@Test
	void jobsThatTheQueueDiscardsHaveNotFailed() {
		queue("thumbnails")
			.reconfigure((settings) -> settings.capacity(20).maxConcurrency(20).overflow(Overflow.DROP_OLDEST));
		queue("thumbnails").pause();
		flood("#starter", 50);
		browser.awaitText("#starter .progress",
				(text) -> text.contains("30 discarded by the queue").doesNotContain("failed"));
	}

	@Test
	void aDoubleClickStartsOneFloodWhoseFiguresSurviveAReload() {
		queue("thumbnails").pause();
		long before = queue("thumbnails").snapshot().submitted();
		flood("#starter", 10);
		browser.find("#starter .flood").click();
		browser.awaitText("#starter .figures", (text) -> text.containsPattern("\\d\\hm?s\\s+median request"));
		queue("thumbnails").resume();
		browser.awaitText("#starter .progress", (text) -> text.contains("Of 10 jobs", "Ended: 10 completed"));
		browser.awaitText("#starter .badge", (text) -> text.isEqualTo("Idle"));
		assertThat(queue("thumbnails").snapshot().submitted()).isEqualTo(before + 10);
		String figures = browser.text("#starter .figures");
		browser.open(url("/"));
		browser.awaitText("#starter .figures", (text) -> text.isEqualTo(figures));
	}

	@Test
	void aRefusedFloodSaysWhyAndCanBeTriedAgain() {
		whileBootsThreadsAreTaken(() -> {
			this.bootExecutor.execute(() -> {
			});
			flood("#boot", 5000);
			browser.awaitText("#boot .problem", (text) -> text.contains("at most 5000 jobs"));
			flood("#boot", 5);
			browser.awaitText("#boot .progress", (text) -> text.contains("Of 5 jobs"));
		});
	}

	@Test
	void longTimesAreSaidInWholeUnits() {
		assertThat(browser.evaluate(
				"""
						import("./view/format.js").then(({ duration }) =>
							[999, 1510, 59_700, 90_600, 3_599_900, 5_400_000].map(duration).join().replaceAll("\\u00a0", " "))"""))
			.isEqualTo("999 ms,1.51 s,1 min,1 min 31 s,1 h,1 h 30 min");
	}

	@Test
	void aFrozenSampleIsNotShownAsLive(@Autowired Freezer freezer) {
		eventually().until(() -> browser.stretches("#boot figure", Browser.BLUE) == 1);
		freezer.during(() -> {
			browser.awaitText("#connection", (text) -> text.startsWith("Not live. The application does not answer."));
			assertThat(browser.text("#boot .badge")).isEqualTo("Unknown");
		});
		browser.awaitText("#connection", (text) -> text.isEqualTo("Live"));
		eventually().until(() -> browser.stretches("#boot figure", Browser.BLUE) == 2);
	}

	@Test
	void aNarrowWindowStacksTheTwoSides() {
		browser.resize(Browser.PHONE, 800);
		eventually().until(browser::fitsTheWindow);
		assertThat(browser.find("#boot").getRect().getY()).isLessThan(browser.find("#starter").getRect().getY());
	}

	/** No job starts meanwhile, so the page's counts are exact. */
	private void whileBootsThreadsAreTaken(Runnable check) {
		CompletableFuture<Void> release = new CompletableFuture<>();
		try {
			for (int i = 0; i < 8; i++) {
				this.bootExecutor.execute(release::join);
			}
			eventually().until(() -> release.getNumberOfDependents() == 8);
			check.run();
		}
		finally {
			release.complete(null);
		}
	}

	/** A fast machine would otherwise finish the flood before the browser has seen it. */
	private void keepTheStarterFlooded() {
		this.refills.scheduleWithFixedDelay(() -> {
			if (queue("thumbnails").snapshot().queued() < 250) {
				post("/flood?count=250");
			}
		}, 0, 100, TimeUnit.MILLISECONDS);
	}

	private void stopRefills() throws InterruptedException {
		this.refills.shutdown();
		assertThat(this.refills.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
	}

	private static void flood(String side, int count) {
		WebElement field = browser.find("[name=count]");
		field.clear();
		field.sendKeys(String.valueOf(count));
		eventually().until(browser.find(side + " .flood")::isEnabled);
		browser.find(side + " .flood").click();
	}

	private static void watchFlood(String side, String answer) {
		browser.awaitText(side + " .progress", (text) -> {
			text.containsPattern(answer + "\\. So far: [\\d,]+ completed in [\\d.]+\\hs");
			assertThat(Double.parseDouble(text.actual().replaceAll(".* in |\\hs\\.", ""))).isGreaterThan(FLOOD_SECONDS);
		});
		browser.awaitText(side + " .figures", (text) -> text.containsPattern("\\d\\hm?s\\s+median request"));
		eventually().until(() -> browser.stretches(side + " figure + figure", Browser.ORANGE) > 0);
	}

}
