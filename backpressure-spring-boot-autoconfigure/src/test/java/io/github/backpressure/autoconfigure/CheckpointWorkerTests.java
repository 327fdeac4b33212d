package io.github.backpressure.autoconfigure;

import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import javax.sql.DataSource;

import io.github.backpressure.channel.Channels;
import io.github.backpressure.internal.adapter.http.LoopbackServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;

/** The sources of checkpoints find the running task on each kind of worker. */
class CheckpointWorkerTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@AutoClose
	private final LoopbackServer server = new LoopbackServer();

	@Test
	void asyncMethodPassesCheckpoints() {
		runAsync("executors.work.type=resource-constraining");
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void asyncMethodOnAVirtualThreadPassesCheckpoints() {
		runAsync("executors.work.type=resource-constraining", "executors.work.virtual-threads=true");
	}

	@Test
	void channelsHandlerPassesCheckpoints() {
		runHandler("channels.items.type=resource-constraining");
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void channelsHandlerOnAVirtualThreadPassesCheckpoints() {
		runHandler("channels.items.type=resource-constraining", "channels.items.virtual-threads=true");
	}

	@Test
	void elasticExecutorBesideAGatedOneHasOnlyItsStatementsWrapped() {
		runner("executors.work.type=elastic", "executors.gated.type=resource-constraining").withBean(Reports.class)
			.run((context) -> assertThat(context.getBean(Reports.class).run(() -> work(context)).join())
				.containsExactly(true, false));
	}

	private void runAsync(String... properties) {
		runner(properties).withBean(Reports.class)
			.run((context) -> assertThat(context.getBean(Reports.class).run(() -> work(context)).join())
				.containsOnly(true));
	}

	private void runHandler(String... properties) {
		runner(properties).withPropertyValues("spring.main.lazy-initialization=true").run((context) -> {
			CompletableFuture<List<Boolean>> seen = new CompletableFuture<>();
			context.getBean(Channels.class)
				.named("items", String.class)
				.build((item, attempt) -> seen.complete(work(context)))
				.send("item");
			assertThat(seen.join()).containsOnly(true);
		});
	}

	private ApplicationContextRunner runner(String... properties) {
		return this.app.with(properties)
			.withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
			.withBean(RestClient.class, RestClient::create);
	}

	/**
	 * Returns whether the rows of a query, and the body of a response, had checkpoints.
	 */
	private List<Boolean> work(ApplicationContext context) {
		return List.of(
				new JdbcTemplate(context.getBean(DataSource.class)).queryForObject("select 1",
						(rows, number) -> Proxy.isProxyClass(rows.getClass())),
				context.getBean(RestClient.class).get().uri(this.server.uri(100_000)).exchange((request, response) -> {
					InputStream body = response.getBody();
					return body.readAllBytes().length == 100_000
							&& body.getClass().getSimpleName().equals("CheckpointInputStream");
				}));
	}

	static class Reports {

		@Async("work")
		CompletableFuture<List<Boolean>> run(Supplier<List<Boolean>> work) {
			return CompletableFuture.completedFuture(work.get());
		}

	}

}
