package io.github.backpressure.bench.real.llm;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

import com.sun.net.httpserver.HttpExchange;
import io.github.backpressure.bench.harness.Work;
import tools.jackson.databind.json.JsonMapper;

/** Stands in for a model's API, which takes any number of callers, and for documents. */
public final class ModelServer {

	private static final String SENTENCE = "The goods are sent within days. ";

	private static final byte[] KILOBYTE = SENTENCE.repeat(1024 / SENTENCE.length())
		.getBytes(StandardCharsets.US_ASCII);

	private static final int DOCUMENT_MILLIS = 30;

	private ModelServer() {
	}

	public static void complete(HttpExchange exchange, int millis) throws IOException {
		try (exchange) {
			long promptBytes = exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
			Work.pause(millis);
			byte[] answer = JsonMapper.shared().writeValueAsBytes(new Completion(SENTENCE.repeat(50), promptBytes));
			exchange.getResponseHeaders().set("Content-Type", "application/json");
			exchange.sendResponseHeaders(200, answer.length);
			exchange.getResponseBody().write(answer);
		}
	}

	public static void sendDocument(HttpExchange exchange, int kilobytes) throws IOException {
		Work.pause(DOCUMENT_MILLIS);
		exchange.getResponseHeaders().set("Content-Type", "text/plain");
		exchange.sendResponseHeaders(200, (long) kilobytes * KILOBYTE.length);
		try (OutputStream body = new BufferedOutputStream(exchange.getResponseBody(), 64 * 1024)) {
			for (int i = 0; i < kilobytes; i++) {
				body.write(KILOBYTE);
			}
		}
	}

}
