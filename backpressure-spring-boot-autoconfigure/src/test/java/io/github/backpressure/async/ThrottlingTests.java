package io.github.backpressure.async;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import io.github.backpressure.autoconfigure.TestApplication;

import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;

import static org.assertj.core.api.Assertions.assertThat;

/** An untuned executor against a service on loopback that takes 20 callers. */
class ThrottlingTests {

	private static final int CAPACITY = 20;

	private static final int CALLS = 300;

	@RegisterExtension
	final TestApplication application = new TestApplication();

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final HttpServer server;

	private final Semaphore slots = new Semaphore(CAPACITY);

	ThrottlingTests() throws IOException {
		this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
		this.server.setExecutor(this.threads);
	}

	@AfterEach
	void stopServer() {
		this.server.stop(0);
		this.threads.shutdownNow();
	}

	@ParameterizedTest
	@EnumSource
	void noDeliveryFailsWithThreeAttemptsThatTheMethodMakesItself(Refusal refusal) {
		this.server.createContext("/", (exchange) -> answer(exchange, refusal));
		this.server.start();
		this.application.with("executors.webhooks.type=resource-constraining")
			.withUserConfiguration(Enabled.class)
			.withBean(RestClient.class,
					() -> RestClient.create("http://localhost:" + this.server.getAddress().getPort()))
			.withBean(Webhooks.class)
			.run((context) -> {
				Webhooks webhooks = context.getBean(Webhooks.class);
				List<CompletableFuture<Boolean>> deliveries = IntStream.range(0, CALLS)
					.mapToObj((i) -> webhooks.deliver())
					.toList();
				assertThat(deliveries).allMatch(CompletableFuture::join);
			});
	}

	private void answer(HttpExchange exchange, Refusal refusal) throws IOException {
		try (exchange) {
			if (this.slots.tryAcquire()) {
				LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(80));
				this.slots.release();
				exchange.sendResponseHeaders(204, -1);
				return;
			}
			if (refusal == Refusal.RETRY_AFTER) {
				exchange.getResponseHeaders().set("Retry-After", "1");
			}
			if (refusal != Refusal.DROPPED_CONNECTION) {
				exchange.sendResponseHeaders((refusal == Refusal.RETRY_AFTER) ? 403 : 429, -1);
			}
		}
	}

	enum Refusal {

		TOO_MANY_REQUESTS, RETRY_AFTER, DROPPED_CONNECTION

	}

	@EnableAsync
	@Configuration(proxyBeanMethods = false)
	static class Enabled {

	}

	static class Webhooks {

		private final RestClient client;

		Webhooks(RestClient client) {
			this.client = client;
		}

		@Async("webhooks")
		CompletableFuture<Boolean> deliver() {
			return CompletableFuture.completedFuture(IntStream.range(0, 3).anyMatch((attempt) -> post()));
		}

		private boolean post() {
			try {
				this.client.post().uri("/").retrieve().toBodilessEntity();
				return true;
			}
			catch (RestClientException ex) {
				return false;
			}
		}

	}

}
