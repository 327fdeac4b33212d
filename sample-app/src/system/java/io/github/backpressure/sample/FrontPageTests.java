package io.github.backpressure.sample;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Level;

import io.github.backpressure.Outcome;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;

/** Uses the front page in headless Chromium, and leaves {@code target/sample.png}. */
class FrontPageTests extends RunningSample {

	/** Finds how high a colour reaches in a section's chart, from 0 to 100. */
	private static final String FIND_PEAK = """
			const [section, colour] = arguments;
			const canvas = document.querySelector(`#${section} canvas`);
			const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
			for (let i = 0; i < data.length; i += 4) {
				if ((data[i] << 16 | data[i + 1] << 8 | data[i + 2]) === colour) {
					return Math.round(100 * (1 - i / data.length));
				}
			}
			return 0;""";

	private static final int BLUE = 0x1c64b4;

	private static final int ORANGE = 0xe8871a;

	private static final int RED = 0xd1383d;

	private static final int ABOVE_THE_AXIS = 30;

	/** How many thumbnails to wait for. More fill the charts, for a better picture. */
	private static final int THUMBNAILS = Integer.getInteger("screenshot.thumbnails", 20);

	private ChromeDriver browser;

	@BeforeEach
	void openBrowser() {
		ChromeOptions options = new ChromeOptions().setBinary(Programs.find("chromium"))
			.addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
					"--disable-background-networking", "--disable-component-update", "--disable-sync",
					"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1250,935");
		if (System.getProperty("user.name").equals("root")) {
			options.addArguments("--no-sandbox");
		}
		this.browser = new ChromeDriver(
				new ChromeDriverService.Builder().usingDriverExecutable(Programs.find("chromedriver")).build(),
				options);
	}

	@AfterEach
	void closeBrowser() {
		this.browser.quit();
	}

	@Test
	void bothFloodsShowInTheChartsWithTheReasonForAHold(@Autowired ThreadPoolTaskExecutor boots) throws IOException {
		this.browser.get(url("/"));
		eventually().until(() -> element("status").getText().startsWith("Nothing is held"));

		flood("flood-default", THUMBNAILS);
		eventually().until(() -> element("answer").getText().equals(THUMBNAILS + " accepted, 0 refused"));
		eventually().until(() -> boots.getThreadPoolExecutor().getCompletedTaskCount() == THUMBNAILS);

		flood("flood-ours", 600);
		eventually().until(() -> element("answer").getText().matches("5\\d\\d accepted, \\d+ refused"));
		eventually().until(() -> queue("thumbnails").snapshot().count(Outcome.COMPLETED) >= THUMBNAILS);
		eventually().until(() -> element("status").getText().matches("Held by \\w+ since .* threshold of \\d+.*"));
		eventually().until(() -> peak("outcomes", RED) > ABOVE_THE_AXIS);
		Files.write(Path.of("target/sample.png"), this.browser.getScreenshotAs(OutputType.BYTES));

		assertThat(peak("queued", BLUE)).isGreaterThan(ABOVE_THE_AXIS);
		assertThat(peak("running", ORANGE)).isPositive();
		assertThat(peak("load", RED)).isGreaterThan(ABOVE_THE_AXIS);
		assertThat(this.browser.manage().logs().get(LogType.BROWSER))
			.noneMatch((entry) -> entry.getLevel().equals(Level.SEVERE));
		assertThat(queue("thumbnails").snapshot().count(Outcome.FAILED)).isZero();
	}

	private void flood(String button, int count) {
		WebElement field = this.browser.findElement(By.name("count"));
		field.clear();
		field.sendKeys(String.valueOf(count));
		element(button).click();
	}

	private WebElement element(String id) {
		return this.browser.findElement(By.id(id));
	}

	private long peak(String section, int colour) {
		return (Long) this.browser.executeScript(FIND_PEAK, section, colour);
	}

}
