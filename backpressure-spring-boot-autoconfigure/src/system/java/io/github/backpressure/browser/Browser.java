package io.github.backpressure.browser;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.Level;

import org.assertj.core.api.AbstractStringAssert;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

import static org.assertj.core.api.Assertions.assertThat;

/** Headless Chromium, which can reach only loopback. */
public final class Browser implements AutoCloseable {

	public static final int BLUE = 0x2f7de1;

	public static final int ORANGE = 0xe08514;

	public static final int DESKTOP = 1280;

	public static final int PHONE = 360;

	/** Counts the separate stretches of a chart's width in which a colour is drawn. */
	private static final String COUNT_STRETCHES = """
			const [figure, colour] = arguments;
			const canvas = figure.querySelector("canvas");
			const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
			const columns = Array(canvas.width).fill(" ");
			const near = (i, shift) => Math.abs(data[i] - (colour >> shift & 255)) < 20;
			for (let i = 0; i < data.length; i += 4) {
				if (data[i + 3] > 100 && near(i, 16) && near(i + 1, 8) && near(i + 2, 0)) {
					columns[i / 4 % canvas.width] = "x";
				}
			}
			return columns.join("").match(/x+/g)?.length ?? 0;""";

	private final ChromeDriver driver;

	public Browser() {
		ChromeOptions options = new ChromeOptions().setBinary(Programs.find("chromium"))
			.addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars",
					"--disable-background-networking", "--disable-component-update", "--disable-sync",
					"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
		if (System.getProperty("user.name").equals("root")) {
			options.addArguments("--no-sandbox");
		}
		this.driver = new ChromeDriver(
				new ChromeDriverService.Builder().usingDriverExecutable(Programs.find("chromedriver")).build(),
				options);
	}

	/**
	 * Opens a page in a wide window, forgets earlier errors, and waits for live figures.
	 */
	public void open(String url) {
		this.driver.get("about:blank");
		errors();
		resize(DESKTOP, 900);
		this.driver.get(url);
		awaitText("#connection", (text) -> text.isEqualTo("Live"));
	}

	/** Goes to a page that need not be live, such as a login form. */
	public void visit(String url) {
		this.driver.get(url);
	}

	public void forgetCookies() {
		this.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
	}

	public void resize(int width, int height) {
		this.driver.executeCdpCommand("Emulation.setDeviceMetricsOverride",
				Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
	}

	public WebElement find(String selector) {
		return this.driver.findElement(By.cssSelector(selector));
	}

	public Object evaluate(String expression) {
		return this.driver.executeScript("return " + expression);
	}

	/**
	 * Returns the visible text of an element, or nothing while there is no such element.
	 */
	public String text(String selector) {
		return (String) this.driver.executeScript("return document.querySelector(arguments[0])?.innerText ?? ''",
				selector);
	}

	public void awaitText(String selector, Consumer<AbstractStringAssert<?>> expectation) {
		eventually().untilAsserted(() -> expectation.accept(assertThat(text(selector))));
	}

	/** Returns into how many pieces a chart's line of the given colour falls. */
	public long stretches(String figure, int colour) {
		return (Long) this.driver.executeScript(COUNT_STRETCHES, find(figure), colour);
	}

	/**
	 * Returns whether the page, and each chart in its own box, fits the window's width.
	 */
	public boolean fitsTheWindow() {
		return (Boolean) evaluate("""
				[document.documentElement, ...document.querySelectorAll("details[open] figure, section figure")]
					.every((node) => node.scrollWidth <= node.clientWidth)""");
	}

	public List<String> errors() {
		return this.driver.manage()
			.logs()
			.get(LogType.BROWSER)
			.getAll()
			.stream()
			.filter((entry) -> entry.getLevel().equals(Level.SEVERE))
			.map(LogEntry::getMessage)
			.toList();
	}

	/** Saves the whole page, at the given width, under {@code target}. */
	public void screenshot(String name, int width) throws IOException {
		resize(width, 900);
		eventually().until(this::fitsTheWindow);
		resize(width, ((Number) evaluate("document.body.scrollHeight")).intValue());
		Files.write(Path.of("target", name + ".png"), this.driver.getScreenshotAs(OutputType.BYTES));
	}

	private static ConditionFactory eventually() {
		return Awaitility.await().atMost(Duration.ofMinutes(1));
	}

	@Override
	public void close() {
		this.driver.quit();
	}

}
