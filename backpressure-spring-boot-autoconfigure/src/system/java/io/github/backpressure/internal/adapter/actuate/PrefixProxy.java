package io.github.backpressure.internal.adapter.actuate;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

/**
 * A reverse proxy on loopback that serves an application under a prefix, and only there.
 */
final class PrefixProxy implements AutoCloseable {

	private static final String PREFIX = "/apps/shop";

	private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

	private final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private final String target;

	PrefixProxy(String target) throws IOException {
		this.target = target;
		this.server.createContext(PREFIX + "/", this::forward);
		this.server.start();
	}

	String url() {
		return "http://" + host() + PREFIX;
	}

	private String host() {
		return "127.0.0.1:" + this.server.getAddress().getPort();
	}

	private void forward(HttpExchange exchange) throws IOException {
		try (exchange) {
			HttpRequest.Builder request = HttpRequest
				.newBuilder(URI.create(this.target + exchange.getRequestURI().toString().substring(PREFIX.length())))
				.method(exchange.getRequestMethod(),
						BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
				.header("X-Forwarded-Host", host())
				.header("X-Forwarded-Prefix", PREFIX);
			for (String name : List.of("Accept", "Content-Type", "Cookie")) {
				exchange.getRequestHeaders()
					.getOrDefault(name, List.of())
					.forEach((value) -> request.header(name, value));
			}
			HttpResponse<byte[]> response = this.client.send(request.build(), BodyHandlers.ofByteArray());
			for (String name : List.of("Content-Type", "Content-Security-Policy", "Location", "Set-Cookie")) {
				response.headers().allValues(name).forEach((value) -> exchange.getResponseHeaders().add(name, value));
			}
			exchange.sendResponseHeaders(response.statusCode(), 0);
			exchange.getResponseBody().write(response.body());
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	@Override
	public void close() {
		this.server.stop(0);
	}

}
