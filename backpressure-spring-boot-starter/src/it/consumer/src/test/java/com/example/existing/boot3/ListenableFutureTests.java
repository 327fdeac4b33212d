package com.example.existing.boot3;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

import io.github.backpressure.Outcome;
import io.github.backpressure.Queues;
import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncResult;
import org.springframework.util.concurrent.ListenableFuture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@SuppressWarnings({ "deprecation", "removal" })
class ListenableFutureTests {

	@Test
	void callbacksGetTheResultOrTheFailure() {
		new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(BackpressureAutoConfiguration.class))
			.withPropertyValues("backpressure.executors.mail=")
			.withBean("pool", SimpleAsyncTaskExecutor.class, () -> new SimpleAsyncTaskExecutor("own-"))
			.withBean(Legacy.class)
			.run((context) -> {
				Legacy legacy = context.getBean(Legacy.class);
				IOException failure = new IOException("broken");
				List<Object> heard = new CopyOnWriteArrayList<>();
				legacy.call(() -> "sent").addCallback(heard::add, heard::add);
				legacy.call(() -> {
					throw failure;
				}).addCallback(heard::add, heard::add);
				await().untilAsserted(() -> assertThat(heard).containsExactlyInAnyOrder("sent", failure));
				context.getBean(Queues.class).awaitIdle(Duration.ofSeconds(30));
				assertThat(context.getBean(Queues.class).find("mail").orElseThrow().snapshot().count(Outcome.FAILED))
					.isOne();
				assertThat(legacy.completable().get()).startsWith("mail");
				assertThat(legacy.bare().get()).startsWith("own-");
			});
	}

	static class Legacy {

		@Async("mail")
		public ListenableFuture<String> call(Callable<String> body) throws Exception {
			return AsyncResult.forValue(body.call());
		}

		@Async("mail")
		public CompletableFuture<String> completable() {
			return CompletableFuture.completedFuture(Thread.currentThread().getName());
		}

		@Async
		public ListenableFuture<String> bare() {
			return AsyncResult.forValue(Thread.currentThread().getName());
		}

	}

}
