package io.github.backpressure.internal.adapter.web;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.RefusalReason;
import io.github.backpressure.async.TaskRefusedException;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.AbstractApplicationContextRunner;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.webflux.autoconfigure.WebFluxAutoConfiguration;
import org.springframework.boot.webflux.autoconfigure.error.ErrorWebFluxAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.test.web.servlet.client.MockMvcWebTestClient;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.server.ResponseStatusException;

import static org.assertj.core.api.Assertions.assertThat;

class RefusalMappingTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@ParameterizedTest
	@CsvSource({ "mvc, /thrown", "mvc, /failed", "webflux, /thrown", "webflux, /failed" })
	void refusalIsAProblemDetailThatTellsNothingOfTheQueue(String stack, String path) {
		runner(stack).run((context) -> get(context, path).expectStatus()
			.isEqualTo(503)
			.expectHeader()
			.valueEquals("Retry-After", "2")
			.expectHeader()
			.contentTypeCompatibleWith(MediaType.APPLICATION_PROBLEM_JSON)
			.expectBody()
			.jsonPath("status")
			.isEqualTo(503)
			.consumeWith((result) -> assertThat(result.getResponseBody()).asString(StandardCharsets.UTF_8)
				.doesNotContain("payroll", "capacity")));
	}

	@ParameterizedTest
	@CsvSource({ "mvc, /thrown", "mvc, /failed", "webflux, /thrown", "webflux, /failed" })
	void applicationsOwnHandlerWins(String stack, String path) {
		runner(stack).withUserConfiguration(OwnHandler.class)
			.run((context) -> get(context, path).expectStatus().isEqualTo(429));
	}

	@ParameterizedTest
	@ValueSource(strings = { "mvc", "webflux" })
	void statusThatTheApplicationWrappedItInWins(String stack) {
		runner(stack).run((context) -> get(context, "/wrapped").expectStatus().isEqualTo(409));
	}

	@Test
	void otherFailuresAreLeftAlone() {
		runner("webflux").run((context) -> get(context, "/broken").expectStatus().isEqualTo(500));
	}

	@Test
	void mappingIsOffUnlessSwitchedOn() {
		runner("webflux").withPropertyValues("backpressure.web.enabled=false")
			.run((context) -> get(context, "/thrown").expectStatus().isEqualTo(500));
	}

	private AbstractApplicationContextRunner<?, ?, ?> runner(String stack) {
		String[] properties = { "web.enabled=yes", "web.retry-after=1500ms" };
		return stack.equals("mvc")
				? this.app.configure(new WebApplicationContextRunner(), properties)
					.withConfiguration(AutoConfigurations.of(DispatcherServletAutoConfiguration.class,
							WebMvcAutoConfiguration.class))
					.withUserConfiguration(Refusing.class)
				: this.app.configure(new ReactiveWebApplicationContextRunner(), properties)
					.withConfiguration(
							AutoConfigurations.of(WebFluxAutoConfiguration.class, ErrorWebFluxAutoConfiguration.class))
					.withUserConfiguration(Refusing.class);
	}

	private static WebTestClient.ResponseSpec get(ApplicationContext context, String path) {
		WebTestClient.Builder client = (context instanceof WebApplicationContext servlet)
				? MockMvcWebTestClient.bindToApplicationContext(servlet).configureClient()
				: WebTestClient.bindToApplicationContext(context).configureClient();
		return client.responseTimeout(Duration.ofSeconds(30)).build().get().uri(path).exchange();
	}

	@RestController
	static class Refusing {

		private static TaskRefusedException refusal() {
			return new TaskRefusedException("payroll", RefusalReason.FULL, "payroll is at capacity");
		}

		@GetMapping("/thrown")
		String thrown() {
			throw refusal();
		}

		@GetMapping("/failed")
		CompletableFuture<String> failed() {
			return CompletableFuture.<String>failedFuture(refusal()).thenApply(String::strip);
		}

		@GetMapping("/wrapped")
		String wrapped() {
			throw new ResponseStatusException(HttpStatus.CONFLICT, "Busy", refusal());
		}

		@GetMapping("/broken")
		String broken() {
			throw new IllegalStateException("No refusal");
		}

	}

	@RestControllerAdvice
	static class OwnHandler {

		@ExceptionHandler(TaskRefusedException.class)
		ResponseEntity<String> handle() {
			return ResponseEntity.status(429).body("Slow down");
		}

	}

}
