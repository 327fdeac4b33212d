package io.github.backpressure.internal.adapter.actuate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;

import org.springframework.core.io.ClassPathResource;

/**
 * The files of the {@code view} folder as one document. The build adds uPlot to that
 * folder.
 *
 * @param html the document, which holds no text from the application
 * @param policy a Content-Security-Policy that allows only the document's own script and
 * style, and requests to its origin. Spring Security keeps a policy that a response
 * already has, so the page works where the application forbids inline scripts.
 */
record ViewPage(String html, String policy) {

	/** Each comes after those it imports. Once joined, they share one scope. */
	private static final List<String> MODULES = List.of("dom.js", "format.js", "poll.js", "chart.js", "settings.js",
			"causes.js", "holds.js", "failures.js", "answers.js", "methods.js", "queue-charts.js", "queue-card.js",
			"view.js", "main.js");

	static ViewPage assemble() {
		String style = read("uplot/uPlot.min.css") + "\n" + read("view.css");
		String script = "/*\n" + read("uplot/LICENSE") + "*/\n" + read("uplot/uPlot.iife.min.js")
				+ MODULES.stream()
					.map((module) -> read(module).replaceAll("(?m)^(import .*|export )", ""))
					.collect(Collectors.joining());
		return new ViewPage(read("view.html").replace("/* style */", style).replace("/* script */", script),
				("default-src 'none'; script-src '%s'; style-src '%s'; connect-src 'self'; img-src data:; "
						+ "base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
					.formatted(hash(script), hash(style)));
	}

	private static String read(String name) {
		try {
			// A browser hashes the text after it has turned each line end into LF.
			return new ClassPathResource("view/" + name, ViewPage.class).getContentAsString(StandardCharsets.UTF_8)
				.replace("\r\n", "\n");
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private static String hash(String text) {
		try {
			byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
			return "sha256-" + Base64.getEncoder().encodeToString(digest);
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
