package io.github.backpressure.internal.adapter.http;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class PausedResponseTests {

	private static final Duration TIMEOUT = Duration.ofSeconds(3);

	private static final int BYTES = 2_000_000;

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@AutoClose
	private final LoopbackServer server = new LoopbackServer();

	@Test
	void taskThatWaitsForItsShareInTheMiddleOfAResponseOutlastsTheClientsTimeout() {
		JdkClientHttpRequestFactory factory = new JdkClientHttpRequestFactory();
		factory.setReadTimeout(TIMEOUT);
		ConnectionPool pool = () -> 1;
		this.app.with("executors.work.type=resource-constraining")
			.withBean(Work.class)
			.withBean(RestClient.class, () -> RestClient.builder().requestFactory(factory).build())
			.run((context) -> {
				Work work = context.getBean(Work.class);
				work.run(() -> {
					Runnable release = acquire(pool);
					try {
						return this.app.hold();
					}
					finally {
						release.run();
					}
				});
				this.app.awaitHeld(1);
				CompletableFuture<Void> answered = new CompletableFuture<>();
				CompletableFuture<Integer> received = work.run(() -> context.getBean(RestClient.class)
					.get()
					.uri(this.server.uri(BYTES))
					.exchange((request, response) -> {
						int first = response.getBody().readNBytes(100).length;
						answered.complete(null);
						acquire(pool).run();
						return first + response.getBody().readAllBytes().length;
					}));
				answered.get(30, TimeUnit.SECONDS);
				await().pollDelay(TIMEOUT.plusMillis(200)).until(() -> true);
				this.app.release();
				assertThat(received.get(30, TimeUnit.SECONDS)).isEqualTo(BYTES);
			});
	}

	private static Runnable acquire(ConnectionPool pool) {
		return Objects.requireNonNull(GatedTask.current()).acquire(pool);
	}

	static class Work {

		@Async("work")
		public <T> CompletableFuture<T> run(Callable<T> task) throws Exception {
			return CompletableFuture.completedFuture(task.call());
		}

	}

}
