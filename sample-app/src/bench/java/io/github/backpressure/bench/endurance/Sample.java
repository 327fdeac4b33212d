package io.github.backpressure.bench.endurance;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.bench.harness.Child;

/** The sample in a JVM of its own, on a free loopback port. */
final class Sample implements AutoCloseable {

	final Child jvm;

	private final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private final String address;

	Sample(String name, String... settings) throws IOException {
		List<String> arguments = new ArrayList<>(List.of("--server.address=127.0.0.1", "--server.port=0"));
		arguments.addAll(List.of(settings));
		this.jvm = new Child(name, ObservedSample.class, arguments);
		this.address = "http://127.0.0.1:" + this.jvm.awaitOutput("started on port (\\d+) ");
		this.jvm.awaitOutput("Observing (\\d+) queues");
	}

	CompletableFuture<HttpResponse<String>> send(String method, String path) {
		return this.client.sendAsync(HttpRequest.newBuilder(URI.create(this.address + path))
			.method(method, BodyPublishers.noBody())
			.timeout(Duration.ofSeconds(20))
			.build(), BodyHandlers.ofString());
	}

	@Override
	public void close() {
		this.jvm.close();
	}

}
