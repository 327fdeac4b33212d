package io.github.backpressure.sample;

import java.time.Duration;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.client.RestClient;

/** A base for tests that talk to the sample over HTTP. Each class gets a fresh one. */
@SpringBootTest(webEnvironment = WebEnvironment.RANDOM_PORT)
@DirtiesContext
abstract class RunningSample {

	@LocalServerPort
	int port;

	@Autowired
	Queues queues;

	static ConditionFactory eventually() {
		return Awaitility.await().atMost(Duration.ofSeconds(60));
	}

	ManagedQueue queue(String name) {
		return this.queues.find(name).orElseThrow();
	}

	String url(String path) {
		return "http://127.0.0.1:" + this.port + path;
	}

	ResponseEntity<String> get(String path) {
		return exchange(HttpMethod.GET, path);
	}

	ResponseEntity<String> post(String path) {
		return exchange(HttpMethod.POST, path);
	}

	ResponseEntity<String> delete(String path) {
		return exchange(HttpMethod.DELETE, path);
	}

	private ResponseEntity<String> exchange(HttpMethod method, String path) {
		// A client that does not retry a 503 by itself.
		return RestClient.builder()
			.requestFactory(new SimpleClientHttpRequestFactory())
			.defaultStatusHandler((status) -> true, (request, response) -> {
			})
			.build()
			.method(method)
			.uri(url(path))
			.retrieve()
			.toEntity(String.class);
	}

}
