package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.internal.checkpoint.RecordingTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

import org.springframework.http.HttpStatus;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.mock.http.client.MockClientHttpResponse;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClient;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

/** Calls whose first two attempts fail. */
class FullPoolTests {

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	private final List<String> attempts = new ArrayList<>();

	@BeforeEach
	void enterTask() {
		this.task.beyondBaseline = true;
		this.task.enter();
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void callThatGotNoConnectionIsRepeatedAsItWasAndCountsAsOverload(boolean buffered) {
		assertThat(post(new ConnectionRequestTimeoutException(), buffered)).isEqualTo("answer");
		assertThat(this.attempts).containsExactly("[acme] invoice", "[acme] invoice", "[acme] invoice");
		assertThat(this.task.drain()).filteredOn("refused"::equals).hasSize(2);
	}

	@Test
	void withinTheBaselineItFailsAsOnAPoolOfThreads() {
		this.task.beyondBaseline = false;
		assertThatExceptionOfType(ResourceAccessException.class)
			.isThrownBy(() -> post(new ConnectionRequestTimeoutException(), false));
		assertThat(this.attempts).hasSize(1);
	}

	@Test
	void otherFailuresAreNotRepeated() {
		assertThatExceptionOfType(ResourceAccessException.class).isThrownBy(() -> post(new ConnectException(), false));
		assertThat(this.attempts).hasSize(1);
	}

	@Test
	void webClientRepeatsItToo() {
		AtomicInteger calls = new AtomicInteger();
		WebClient client = WebClient.builder()
			.exchangeFunction((request) -> Mono.defer(() -> (calls.incrementAndGet() <= 2)
					? Mono.error(new IllegalStateException(new PoolAcquirePendingLimitException()))
					: Mono.just(ClientResponse.create(HttpStatus.OK).body("answer").build())))
			.filter(new WebClientCheckpoints())
			.build();
		assertThat(client.get().uri("http://localhost/").retrieve().bodyToMono(String.class).block())
			.isEqualTo("answer");
		assertThat(this.task.drain()).containsExactly("refused", "refused");
	}

	private String post(IOException failure, boolean buffered) {
		ClientHttpRequestFactory factory = (uri, method) -> new Request(failure);
		return RestClient.builder()
			.requestFactory(CheckpointRequestFactory
				.around(buffered ? new BufferingClientHttpRequestFactory(factory) : factory))
			.build()
			.post()
			.uri("http://localhost/")
			.header("Tenant", "acme")
			.body("invoice")
			.retrieve()
			.body(String.class);
	}

	/** It streams its body, as Apache's does. */
	private final class Request extends MockClientHttpRequest implements StreamingHttpOutputMessage {

		private final IOException failure;

		Request(IOException failure) {
			this.failure = failure;
		}

		@Override
		public void setBody(Body body) {
			assertThatNoException().isThrownBy(() -> body.writeTo(getBody()));
		}

		@Override
		protected ClientHttpResponse executeInternal() throws IOException {
			FullPoolTests.this.attempts.add(getHeaders().get("Tenant") + " " + getBodyAsString());
			if (FullPoolTests.this.attempts.size() <= 2) {
				throw this.failure;
			}
			return new MockClientHttpResponse("answer".getBytes(UTF_8), HttpStatus.OK);
		}

	}

	@SuppressWarnings("serial")
	private static final class ConnectionRequestTimeoutException extends IOException {

	}

	@SuppressWarnings("serial")
	private static final class PoolAcquirePendingLimitException extends RuntimeException {

	}

}
