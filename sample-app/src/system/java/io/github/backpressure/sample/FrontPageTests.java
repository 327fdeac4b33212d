package io.github.backpressure.sample;

import java.io.IOException;
import java.time.Duration;

import io.github.backpressure.Outcome;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.WebElement;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;

import static org.assertj.core.api.Assertions.assertThat;

/** Uses the sample's page in a browser, and leaves screenshots in {@code target}. */
@Import(Freezer.class)
class FrontPageTests extends RunningSample {

	/** How long each flood runs. More fills the charts, for a better picture. */
	private static final int FLOOD_SECONDS = Integer.getInteger("screenshot.seconds", 4);

	@AutoClose
	private static final Browser browser = new Browser();

	@BeforeEach
	void openThePage() {
		browser.open(url("/"));
	}

	@AfterEach
	void stopTheFloods() throws Exception {
		delete("/flood");
		delete("/default-executor/flood");
		this.queues.awaitIdle(Duration.ofSeconds(60));
	}

	@Test
	void bothFloodsShowSideBySideWithTheirRequestTimes() throws IOException {
		assertThat(browser.find("#boot").getRect().getY()).isEqualTo(browser.find("#starter").getRect().getY());

		flood("#boot", 5000);
		browser.awaitText("#boot .badge.busy", (text) -> text.matches("8 running, 4,9\\d\\d waiting"));
		assertThat(browser.text("#starter .badge")).isEqualTo("Idle");
		watchFlood("#boot", "5,000 accepted and 0 refused");
		flood("#boot", 5000);
		browser.awaitText("#boot .problem", (text) -> text.contains("at most 5000 jobs"));

		flood("#starter", 600);
		browser.awaitText("#boot .progress",
				(text) -> text.containsPattern("Ended: \\d+ completed, [\\d,]+ cancelled"));
		watchFlood("#starter", "5\\d\\d accepted and \\d+ refused");
		browser.awaitText("#view details",
				(text) -> text
					.contains("refused, as the queue was full", "ThumbnailService#create", "Load: connections")
					.containsPattern("Expected \\w+ load is \\d+%"));
		browser.screenshot("sample", Browser.DESKTOP);
		browser.screenshot("sample-narrow", Browser.PHONE);
		assertThat(browser.errors()).singleElement().asString().contains("409");

		browser.resize(Browser.DESKTOP, 900);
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
		eventually().until(() -> queue("thumbnails").snapshot().oldestAge().toSeconds() >= FLOOD_SECONDS);
		browser.awaitText("details", (text) -> text.contains("Under pressure", "of a capacity of 500")
			.containsPattern("ThumbnailService#create\\s+[1-9].*\\d\\hMB"));
		browser.screenshot("view", Browser.DESKTOP);
		assertThat(browser.errors()).isEmpty();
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

	private static void flood(String side, int count) {
		WebElement field = browser.find("[name=count]");
		field.clear();
		field.sendKeys(String.valueOf(count));
		browser.find(side + " .flood").click();
	}

	private static void watchFlood(String side, String answer) {
		browser.awaitText(side + " .progress", (text) -> {
			text.containsPattern(answer + "\\. So far: \\d+ completed in [\\d.]+\\hs");
			assertThat(Double.parseDouble(text.actual().replaceAll(".* in |\\hs\\.", ""))).isGreaterThan(FLOOD_SECONDS);
		});
		browser.awaitText(side + " .figures", (text) -> text.containsPattern("\\d\\hm?s\\s+median request"));
		eventually().until(() -> browser.stretches(side + " figure + figure", Browser.ORANGE) > 0);
	}

}
