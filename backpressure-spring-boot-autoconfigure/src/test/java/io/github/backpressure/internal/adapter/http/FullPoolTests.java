package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.internal.checkpoint.RecordingTask;
import org.apache.hc.core5.http.ConnectionRequestTimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.mock.http.client.MockClientHttpResponse;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchException;

/** Calls whose first two attempts fail. */
class FullPoolTests {

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	private final AtomicInteger attempts = new AtomicInteger();

	private final List<String> received = new ArrayList<>();

	/** The server takes each call, and it is the request after a redirect that fails. */
	private boolean redirects;

	@BeforeEach
	void enterTask() {
		this.task.beyondBaseline = true;
		this.task.enter();
	}

	@Test
	void callThatGotNoConnectionIsRepeatedAsItWasAndCountsAsOverload() {
		assertThat(post(new ConnectionRequestTimeoutException())).isEqualTo("answer");
		assertThat(this.attempts).hasValue(3);
		assertThat(this.received).containsExactly("[acme] invoice");
		assertThat(this.task.drain()).filteredOn("refused"::equals).hasSize(2);
	}

	@Test
	void postThatWasRedirectedIsNotSentAgain() {
		this.redirects = true;
		assertThatExceptionOfType(ResourceAccessException.class)
			.isThrownBy(() -> post(new ConnectionRequestTimeoutException()));
		assertThat(this.received).containsExactly("[acme] invoice");
	}

	@ParameterizedTest
	@CsvSource({ "GET, 3", "DELETE, 3", "POST, 1", "PATCH, 1" })
	void callWithoutABodyIsRepeatedOnlyIfItIsIdempotent(String method, int attempts) {
		this.redirects = true;
		RestClient client = client((uri, verb) -> new Request(verb, new ConnectionRequestTimeoutException()));
		Exception failure = catchException(
				() -> client.method(HttpMethod.valueOf(method)).retrieve().toBodilessEntity());
		assertThat(failure == null).isEqualTo(attempts == 3);
		assertThat(this.attempts).hasValue(attempts);
	}

	@Test
	void postWhoseSendingCannotBeSeenIsNotSentAgain() {
		this.redirects = true;
		RestClient client = client(new BufferingClientHttpRequestFactory(
				(uri, method) -> new Request(method, new ConnectionRequestTimeoutException())));
		assertThatExceptionOfType(ResourceAccessException.class)
			.isThrownBy(() -> client.post().body("invoice").retrieve().toBodilessEntity());
		assertThat(this.received).hasSize(1);
	}

	@Test
	void withinTheBaselineItFailsAsOnAPoolOfThreads() {
		this.task.beyondBaseline = false;
		assertThatExceptionOfType(ResourceAccessException.class)
			.isThrownBy(() -> post(new ConnectionRequestTimeoutException()));
		assertThat(this.attempts).hasValue(1);
	}

	@Test
	void otherFailuresAreNotRepeated() {
		assertThatExceptionOfType(ResourceAccessException.class).isThrownBy(() -> post(new ConnectException()));
		assertThat(this.attempts).hasValue(1);
	}

	@ParameterizedTest
	@CsvSource({ "POST, false, 3", "POST, true, 1", "GET, true, 3" })
	void webClientRepeatsWhatIsUnsentOrIdempotent(String method, boolean redirects, int attempts) {
		WebClient client = WebClient.builder().clientConnector((verb, uri, callback) -> Mono.defer(() -> {
			if (this.attempts.incrementAndGet() > 2) {
				return Mono.just(new org.springframework.mock.http.client.reactive.MockClientHttpResponse(200));
			}
			var request = new org.springframework.mock.http.client.reactive.MockClientHttpRequest(verb, uri);
			return (redirects ? callback.apply(request) : Mono.empty())
				.then(Mono.error(new PoolAcquirePendingLimitException()));
		})).filter(new WebClientCheckpoints()).build();
		Mono<Boolean> answered = client.method(HttpMethod.valueOf(method))
			.uri("http://localhost/")
			.exchangeToMono((response) -> Mono.just(true));
		assertThat(answered.onErrorReturn(WebClientRequestException.class, false).block()).isEqualTo(attempts == 3);
		assertThat(this.attempts).hasValue(attempts);
	}

	private String post(IOException failure) {
		return client((uri, method) -> new Request(method, failure)).post()
			.header("Tenant", "acme")
			.body("invoice")
			.retrieve()
			.body(String.class);
	}

	private static RestClient client(ClientHttpRequestFactory factory) {
		return RestClient.builder()
			.baseUrl("http://localhost/")
			.requestFactory(CheckpointRequestFactory.around(factory))
			.build();
	}

	/** It writes its body once it has a connection, as Apache's does. */
	private final class Request extends MockClientHttpRequest implements StreamingHttpOutputMessage {

		private final IOException failure;

		private Body body = (out) -> {
		};

		Request(HttpMethod method, IOException failure) {
			setMethod(method);
			this.failure = failure;
		}

		@Override
		public void setBody(Body body) {
			this.body = body;
		}

		@Override
		protected ClientHttpResponse executeInternal() throws IOException {
			boolean fails = FullPoolTests.this.attempts.incrementAndGet() <= 2;
			if (!fails || FullPoolTests.this.redirects) {
				this.body.writeTo(getBody());
				FullPoolTests.this.received.add(getHeaders().get("Tenant") + " " + getBodyAsString());
			}
			if (fails) {
				throw this.failure;
			}
			return new MockClientHttpResponse("answer".getBytes(UTF_8), HttpStatus.OK);
		}

	}

	@SuppressWarnings("serial")
	private static final class PoolAcquirePendingLimitException extends RuntimeException {

	}

}
