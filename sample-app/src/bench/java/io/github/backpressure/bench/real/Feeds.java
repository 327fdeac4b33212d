package io.github.backpressure.bench.real;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

import com.sun.net.httpserver.HttpExchange;

/** JSON feeds of any length. They are cut from one, so that serving costs little CPU. */
final class Feeds {

	/** Live heap of an item in Jackson's tree, measured with compressed pointers. */
	static final int TREE_BYTES_AN_ITEM = 600;

	private static final int MAX_ITEMS = 500_000;

	private final byte[] json;

	/** At index n, the bytes up to the end of the first n items. */
	private final int[] ends = new int[MAX_ITEMS + 1];

	Feeds() {
		StringBuilder text = new StringBuilder("[");
		this.ends[0] = text.length();
		for (int i = 1; i <= MAX_ITEMS; i++) {
			text.append((i > 1) ? "," : "")
				.append("{\"id\":" + i + ",\"sku\":\"SKU-" + i + "\",\"price\":" + (i % 9973) / 100.0)
				.append(",\"stock\":" + i % 90 + ",\"tags\":[\"new\",\"sale\"]}");
			this.ends[i] = text.length();
		}
		this.json = text.toString().getBytes(StandardCharsets.US_ASCII);
	}

	void send(HttpExchange exchange, int items) throws IOException {
		exchange.getResponseHeaders().set("Content-Type", "application/json");
		exchange.sendResponseHeaders(200, this.ends[items] + 1L);
		try (OutputStream body = exchange.getResponseBody()) {
			// The server copies each write, and keeps a buffer of that size.
			int slice = 64 * 1024;
			for (int at = 0; at < this.ends[items]; at += slice) {
				body.write(this.json, at, Math.min(slice, this.ends[items] - at));
			}
			body.write(']');
		}
	}

}
