package com.example.woven;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

import com.example.existing.Profiles;
import io.github.backpressure.Outcome;
import io.github.backpressure.Queues;
import io.github.backpressure.async.TaskLoad;
import io.github.backpressure.async.TaskPriority;
import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;

import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.AdviceMode;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;

import static org.assertj.core.api.Assertions.assertThat;

/** The weaver's agent weaves only this package. */
class AspectJModeTests {

	@Test
	void wovenMethodKeepsItsKindPriorityLoadAndFailure() {
		new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(BackpressureAutoConfiguration.class))
			.withPropertyValues("backpressure.executors.reports.type=resource-constraining")
			.withUserConfiguration(Weaving.class)
			.withBean(Profiles.class)
			.run((context) -> {
				assertThat(new Reports().render(1024).get()).startsWith("reports");
				new Reports().fail();
				Queues queues = context.getBean(Queues.class);
				queues.awaitIdle(Duration.ofSeconds(10));
				assertThat(queues.find("reports").orElseThrow().snapshot().count(Outcome.FAILED)).isOne();
				assertThat(context.getBean(Weaving.class).handled).hasSize(1);
				assertThat(context.getBean(Profiles.class).seen).containsOnly(
						new TaskProfile(Reports.class.getName() + "#render", 7, Load.NONE.withHeapBytes(1024)),
						new TaskProfile(Reports.class.getName() + "#fail", 0, null));
			});
	}

	@EnableAsync(mode = AdviceMode.ASPECTJ)
	static class Weaving implements AsyncConfigurer {

		final List<Throwable> handled = new CopyOnWriteArrayList<>();

		@Override
		public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
			return (failure, method, arguments) -> this.handled.add(failure);
		}

	}

	static class Reports {

		@Async("reports")
		@TaskPriority(7)
		@TaskLoad(heap = "#bytes")
		CompletableFuture<String> render(int bytes) {
			return CompletableFuture.completedFuture(Thread.currentThread().getName());
		}

		@Async("reports")
		private void fail() {
			throw new IllegalStateException("broken");
		}

	}

}
