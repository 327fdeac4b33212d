package io.github.backpressure.internal.adapter.actuate;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;

import io.github.backpressure.Outcome;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.server.servlet.context.AnnotationConfigServletWebServerApplicationContext;
import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.annotation.Async;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class DisclosureTests {

	private static final String SECRET = "hunter2";

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final WebApplicationContextRunner runner = this.app
		.configure(new WebApplicationContextRunner(AnnotationConfigServletWebServerApplicationContext::new),
				"executors.work.type=resource-constraining", "channels.items.type=resource-constraining",
				"channels.items.capacity=1")
		.withUserConfiguration(ActuatorTests.Everything.class)
		.withPropertyValues("server.port=0", "server.address=127.0.0.1",
				"management.endpoints.web.exposure.include=health,queues,prometheus",
				"management.endpoint.health.show-details=always", "spring.main.lazy-initialization=true")
		.withBean(Logins.class);

	@Test
	void endpointOnlyReadsAndNothingShowsArgumentsKeysOrMessages() {
		this.runner.run((context) -> {
			Channel<String, Object> items = context.getBean(Channels.class)
				.named("items", String.class)
				.serializeBy((item) -> item)
				.build((item, attempt) -> {
					throw new IllegalStateException(item);
				});
			Logins logins = context.getBean(Logins.class);
			logins.check(SECRET);
			items.send(SECRET);
			for (String name : List.of("work", "items")) {
				await().until(() -> queue(context, name).snapshot().count(Outcome.FAILED) == 1);
				queue(context, name).pause();
			}
			logins.check(SECRET);
			items.send(SECRET);
			items.send(SECRET + "-refused");
			for (String path : List.of("queues", "queues/work", "queues/items", "health/backpressure", "prometheus")) {
				HttpResponse<String> response = send(context.getSourceApplicationContext(), "GET", path);
				assertThat(response.statusCode()).as(path).isEqualTo(200);
				assertThat(response.body()).as(path).doesNotContain(SECRET);
			}
			for (String method : List.of("POST", "PUT", "PATCH", "DELETE")) {
				for (String path : List.of("queues", "queues/work", "queues/items")) {
					assertThat(send(context.getSourceApplicationContext(), method, path).statusCode())
						.as("%s %s", method, path)
						.isEqualTo(405);
				}
			}
		});
	}

	private static HttpResponse<String> send(ApplicationContext context, String method, String path) throws Exception {
		int port = ((AnnotationConfigServletWebServerApplicationContext) context).getWebServer().getPort();
		return HttpClient.newHttpClient()
			.send(HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path))
				.method(method, BodyPublishers.noBody())
				.build(), BodyHandlers.ofString());
	}

	static class Logins {

		@Async("work")
		public void check(String password) {
			throw new IllegalStateException(password);
		}

	}

}
