package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

/** Answers {@code /n} with n bytes, and tells in a header whether the upload streamed. */
public final class LoopbackServer implements AutoCloseable {

	/** Of an answer to {@code /n?slow}. */
	private static final Duration LATENCY = Duration.ofMillis(20);

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final HttpServer server;

	public LoopbackServer() {
		try {
			this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		this.server.createContext("/", LoopbackServer::answer);
		this.server.setExecutor(this.threads);
		this.server.start();
	}

	public String uri(int bytes) {
		return "http://localhost:" + this.server.getAddress().getPort() + "/" + bytes;
	}

	private static void answer(HttpExchange exchange) throws IOException {
		try (exchange) {
			exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
			exchange.getResponseHeaders()
				.set("Streamed", String.valueOf(exchange.getRequestHeaders().containsKey("Transfer-Encoding")));
			if ("slow".equals(exchange.getRequestURI().getQuery())) {
				LockSupport.parkNanos(LATENCY.toNanos());
			}
			int bytes = Integer.parseInt(exchange.getRequestURI().getPath().substring(1));
			exchange.sendResponseHeaders(200, bytes);
			byte[] piece = new byte[8192];
			for (int left = bytes; left > 0; left -= piece.length) {
				exchange.getResponseBody().write(piece, 0, Math.min(left, piece.length));
			}
		}
	}

	@Override
	public void close() {
		this.server.stop(0);
		this.threads.shutdownNow();
	}

}
