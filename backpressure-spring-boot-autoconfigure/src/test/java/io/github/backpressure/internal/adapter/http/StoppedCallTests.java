package io.github.backpressure.internal.adapter.http;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;

import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/** A task that has timed out, and swallows the interrupt to call again. */
class StoppedCallTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@ParameterizedTest
	@ValueSource(strings = { "elastic", "resource-constraining" })
	void sendsNoFurtherRequest(String type) {
		this.app.with("executors.work.type=" + type, "executors.work.timeout=50ms")
			.withBean(RestClient.class,
					() -> RestClient.builder().requestFactory(new SimpleClientHttpRequestFactory()).build())
			.run((context) -> {
				try (LoopbackServer server = new LoopbackServer()) {
					CompletableFuture<Throwable> retry = new CompletableFuture<>();
					context.getBean("work", ExecutorService.class).submit(() -> {
						var unused = catchThrowable(this.app::hold);
						retry.complete(catchThrowable(() -> context.getBean(RestClient.class)
							.get()
							.uri(server.uri(1))
							.retrieve()
							.body(String.class)));
					});
					assertThat(retry.join()).isInstanceOf(CancellationException.class);
				}
			});
	}

}
