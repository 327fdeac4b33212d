package com.example.consumer.web;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

import com.example.consumer.Check;
import com.example.consumer.Jobs;
import io.github.backpressure.async.TaskRefusedException;

import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

import static org.assertj.core.api.Assertions.assertThat;

/** The 503, the endpoint, health and the meters, over HTTP. */
@RestController
class WebCheck implements Check {

	private final Jobs jobs;

	private final Environment environment;

	WebCheck(Jobs jobs, Environment environment) {
		this.jobs = jobs;
		this.environment = environment;
	}

	@GetMapping("/thrown")
	CompletableFuture<String> thrown() throws InterruptedException {
		return this.jobs.work(new CountDownLatch(0)).thenApply(Thread::getName);
	}

	@GetMapping("/failed")
	CompletableFuture<String> failed() throws InterruptedException {
		try {
			return thrown();
		}
		catch (TaskRefusedException ex) {
			return CompletableFuture.failedFuture(ex);
		}
	}

	@Override
	public void whileFull() throws Exception {
		for (String path : List.of("/thrown", "/failed")) {
			HttpResponse<String> response = get(path, 503);
			assertThat(response.headers().firstValue("Retry-After")).hasValue("5");
			assertThat(response.headers().firstValue("Content-Type").orElseThrow())
				.startsWith("application/problem+json");
			assertThat(response.body()).contains("\"status\":503");
		}
		assertThat(get("/actuator/queues/work", 200).body()).contains("\"running\":4", "\"queued\":6",
				"\"rejected\":3");
		assertThat(get("/actuator/queues", 200).body()).contains("\"reports\"", "\"heap\"");
		get("/actuator/queues/unknown", 404);
		HttpResponse<String> view = get("/actuator/backpressure", 200);
		assertThat(view.body()).startsWith("<!DOCTYPE html>").contains("var uPlot");
		assertThat(view.headers().firstValue("Content-Security-Policy").orElseThrow()).contains("script-src 'sha256-");
		assertThat(get("/actuator/backpressure/data", 200).body()).contains("\"queued\":6", "near capacity");
		assertThat(get("/actuator/health/backpressure", 200).body()).contains("BACKPRESSURE", "near capacity");
		get("/actuator/health/readiness", 503);
		get("/actuator/health/liveness", 200);
		assertThat(get("/actuator/prometheus", 200).body()).contains("backpressure_queued{queue=\"work\"} 6.0");
	}

	@Override
	public void afterRecovery() throws Exception {
		get("/thrown", 200);
		assertThat(get("/actuator/health", 200).body()).doesNotContain("BACKPRESSURE");
	}

	private HttpResponse<String> get(String path, int status) throws Exception {
		URI uri = URI.create("http://127.0.0.1:" + this.environment.getRequiredProperty("local.server.port") + path);
		// On WebFlux, a request on a reused connection sometimes gets no answer.
		HttpClient client = HttpClient.newHttpClient();
		HttpResponse<String> response = client.send(HttpRequest.newBuilder(uri).build(),
				HttpResponse.BodyHandlers.ofString());
		assertThat(response.statusCode()).as("%s answered %s", path, response.body()).isEqualTo(status);
		return response;
	}

}
