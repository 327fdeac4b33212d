package io.github.backpressure.internal.adapter.agent;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import io.github.backpressure.client.CheckpointInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

/** The JDK's client under the agent. {@link CheckpointAgentTests} runs these. */
class HttpClientScenarios {

	private static final int BODY_BYTES = 200_000;

	@RegisterExtension
	final ObservedTask task = new ObservedTask();

	private final HttpClient client = HttpClient.newHttpClient();

	private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

	/** The server answers only once the task has begun to wait. */
	private final Semaphore answers = new Semaphore(0);

	private final String url = "http://127.0.0.1:" + this.server.getAddress().getPort();

	HttpClientScenarios() throws IOException {
		this.task.onWait(this.answers::release);
		this.server.createContext("/", (exchange) -> {
			try (exchange) {
				if (Uninterruptibles.tryAcquireUninterruptibly(this.answers, Duration.ofSeconds(30))
						&& !exchange.getRequestURI().getPath().equals("/broken")) {
					exchange.sendResponseHeaders(200, BODY_BYTES);
					exchange.getResponseBody().write(new byte[BODY_BYTES]);
				}
			}
		});
		this.server.start();
	}

	@BeforeAll
	static void instrument() {
		CheckpointAgent.acquire();
	}

	@AfterAll
	static void restore() throws Exception {
		CheckpointAgent.release();
	}

	@AfterEach
	void stop() {
		this.answers.release();
		this.server.stop(0);
	}

	@Test
	void bodyArrivesOnlyAfterTheCheckpoint() throws Exception {
		AtomicInteger received = new AtomicInteger();
		this.task.pauseWith(() -> {
			Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
			assertThat(received).hasValue(0);
		});
		this.client.send(request("/"), BodyHandlers
			.ofByteArrayConsumer((piece) -> piece.ifPresent((bytes) -> received.addAndGet(bytes.length))));
		assertThat(received).hasValue(BODY_BYTES);
		assertThat(this.task.drain()).containsExactly("REPLY");
	}

	@Test
	void ownRestClientWaitsForHeadersAndForEachBuffer() {
		RestClient client = RestClient.builder().requestFactory(new JdkClientHttpRequestFactory()).build();
		assertThat(client.get().uri(this.url).retrieve().body(byte[].class)).hasSize(BODY_BYTES);
		assertThat(this.task.drain()).startsWith("REPLY").containsOnlyOnce("REPLY").contains("STREAM");
	}

	@Test
	void clientWithCheckpointsOfItsOwnCountsOnce() {
		for (ClientHttpRequestFactory factory : List.of(new JdkClientHttpRequestFactory(),
				new SimpleClientHttpRequestFactory())) {
			RestClient client = RestClient.builder()
				.requestFactory(factory)
				.requestInterceptor(new CheckpointInterceptor())
				.build();
			assertThat(client.get().uri(this.url).retrieve().body(byte[].class)).hasSize(BODY_BYTES);
			assertThat(this.task.drain()).startsWith("REPLY").containsOnlyOnce("REPLY");
		}
	}

	@Test
	void joinOnALaterStageIsGuarded() {
		assertThat(this.client.sendAsync(request("/"), BodyHandlers.ofString()).thenApply(HttpResponse::body).join())
			.hasSize(BODY_BYTES);
		assertThat(this.task.drain()).containsExactly("REPLY");
	}

	@Test
	void taskThatDoesNotJoinHoldsNoBody() throws Exception {
		this.answers.release();
		assertThat(this.client.sendAsync(request("/"), BodyHandlers.ofString()).get(30, TimeUnit.SECONDS).body())
			.hasSize(BODY_BYTES);
		assertThat(this.task.drain()).isEmpty();
	}

	@Test
	void waitForAnyOtherFutureIsNotGuarded() {
		assertThat(new CompletableFuture<>().completeOnTimeout("built", 50, TimeUnit.MILLISECONDS).join())
			.isEqualTo("built");
		assertThat(this.task.drain()).isEmpty();
	}

	@Test
	void failedCallEndsItsWait() {
		// The client sends such a request a second time.
		this.task.onWait(() -> this.answers.release(2));
		assertThatIOException().isThrownBy(() -> this.client.send(request("/broken"), BodyHandlers.ofString()));
		assertThat(this.task.drain()).containsExactly("REPLY", "abort");
	}

	@Test
	void interruptEndsTheCall() {
		this.task.onWait(Thread.currentThread()::interrupt);
		assertThatExceptionOfType(InterruptedException.class)
			.isThrownBy(() -> this.client.send(request("/"), BodyHandlers.ofString()));
		assertThat(this.task.drain()).containsExactly("REPLY", "abort");
	}

	private HttpRequest request(String path) {
		return HttpRequest.newBuilder(URI.create(this.url + path)).build();
	}

}
