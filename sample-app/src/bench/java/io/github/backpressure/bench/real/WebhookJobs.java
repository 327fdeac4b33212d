package io.github.backpressure.bench.real;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.bench.harness.BenchApplication;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.MediaType;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.client.RestClient;

/** Posts an event to a service that throttles, and does not retry. */
@Async(BenchApplication.EXECUTOR)
class WebhookJobs {

	private final RestClient client;

	WebhookJobs(RestClient.Builder builder, @Value("${server.url}") String url) {
		this.client = builder.baseUrl(url).build();
	}

	CompletableFuture<?> deliver(int order, int latencyMillis) {
		return CompletableFuture.completedFuture(this.client.post()
			.uri("/hooks/{millis}", latencyMillis)
			.contentType(MediaType.APPLICATION_JSON)
			.body(Map.of("type", "order.settled", "order", order))
			.retrieve()
			.toBodilessEntity());
	}

}
