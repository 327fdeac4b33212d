package io.github.backpressure.sample;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Stands in for a remote push service: a loopback server that is slow to answer. */
@Component
class PushGateway implements AutoCloseable {

	private static final long DELAY_MILLIS = 300;

	private final ExecutorService handlers = Executors.newCachedThreadPool();

	private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

	private volatile byte[] lastMessage = new byte[0];

	PushGateway() throws IOException {
		this.server.createContext("/", this::receive);
		this.server.setExecutor(this.handlers);
		this.server.start();
	}

	String url() {
		return "http://localhost:" + this.server.getAddress().getPort();
	}

	byte[] lastMessage() {
		return this.lastMessage;
	}

	private void receive(HttpExchange exchange) throws IOException {
		try (exchange) {
			this.lastMessage = exchange.getRequestBody().readAllBytes();
			Thread.sleep(DELAY_MILLIS);
			exchange.sendResponseHeaders(HttpStatus.NO_CONTENT.value(), -1);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	@Override
	public void close() {
		this.server.stop(0);
		this.handlers.shutdownNow();
	}

}
