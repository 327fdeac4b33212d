package io.github.backpressure.async;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import io.github.backpressure.Outcome;
import io.github.backpressure.autoconfigure.Jobs;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

import static io.github.backpressure.autoconfigure.TestApplication.failure;
import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

class BareAsyncTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private ApplicationContextRunner with(String... properties) {
		return this.app.with(properties).withPropertyValues("backpressure.executors.work=").withBean(Jobs.class);
	}

	private static String bareThread(ApplicationContext context) {
		return context.getBean(Jobs.class).bareThreadName().join();
	}

	@Test
	void staysOnBootsExecutor() {
		with().run((context) -> {
			assertThat(bareThread(context)).startsWith("task-");
			assertThat(context.getBean(Executor.class)).isSameAs(context.getBean("applicationTaskExecutor"));
		});
	}

	@Test
	void staysOnBootsExecutorWithTwoExecutorsAndScheduling() {
		with("executors.mail=").withUserConfiguration(Scheduling.class)
			.withConfiguration(AutoConfigurations.of(TaskSchedulingAutoConfiguration.class))
			.run((context) -> assertThat(bareThread(context)).startsWith("task-"));
	}

	@Test
	void mvcKeepsBootsExecutor() {
		this.app.configure(new WebApplicationContextRunner(), "executors.work=")
			.withConfiguration(AutoConfigurations.of(WebMvcAutoConfiguration.class))
			.run((context) -> assertThat(context.getBean(RequestMappingHandlerAdapter.class)).extracting("taskExecutor")
				.isSameAs(context.getBean("applicationTaskExecutor")));
	}

	@Test
	void isNotCapturedWhenAnExecutorServiceBeanMakesBootBackOff() {
		with().withBean(ExecutorService.class, Executors::newSingleThreadExecutor)
			.run((context) -> assertThat(bareThread(context)).startsWith("SimpleAsyncTaskExecutor"));
	}

	@Test
	void stillFindsAnExecutorServiceNamedTaskExecutor() {
		with().withBean("taskExecutor", ExecutorService.class, Executors::newSingleThreadExecutor)
			.run((context) -> assertThat(bareThread(context)).startsWith("pool-"));
	}

	@Test
	void goesToTheDefaultExecutor() {
		with("default-executor=work").run((context) -> {
			assertThat(bareThread(context)).contains("work");
			assertThat(queue(context, "work").snapshot().count(Outcome.COMPLETED)).isOne();
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "default-executor=", "default-executor=work" })
	void voidFailureReachesTheApplicationsHandlerOnceAndCountsAsFailed(String property) {
		List<Throwable> handled = new CopyOnWriteArrayList<>();
		IOException failure = new IOException("broken");
		with(property).withBean(AsyncConfigurer.class, () -> new Configurer(handled)).run((context) -> {
			context.getBean(Jobs.class).fire(() -> {
				throw failure;
			});
			await().until(() -> queue(context, "work").snapshot().count(Outcome.FAILED) == 1);
			assertThat(queue(context, "work").snapshot().count(Outcome.COMPLETED)).isZero();
			assertThat(handled).containsExactly(failure);
		});
	}

	@Test
	void voidFailureOnTheCallersThreadDoesNotFailTheTaskThatCalled() {
		with("executors.work.capacity=1", "executors.work.overflow=caller-runs").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			jobs.fire(() -> {
				jobs.fire(() -> {
					throw new IOException("broken");
				});
				return null;
			});
			await().untilAsserted(() -> assertThat(queue(context, "work").snapshot().outcomes())
				.contains(entry(Outcome.FAILED, 1L), entry(Outcome.COMPLETED, 1L)));
		});
	}

	@Test
	void twoConfigurersStopStartUp() {
		with("default-executor=work").withBean("first", AsyncConfigurer.class, () -> new Configurer(List.of()))
			.withBean("second", AsyncConfigurer.class, () -> new Configurer(List.of()))
			.run((context) -> assertThat(failure(context)).contains("default-executor", "first, second"));
	}

	@Test
	void asyncCanBeLeftOff() {
		with("enable-async=false")
			.run((context) -> assertThat(bareThread(context)).isEqualTo(Thread.currentThread().getName()));
	}

	@Test
	void applicationsOwnEnableAsyncKeepsItsAttributes() {
		with().withUserConfiguration(OrderedAsync.class)
			.run((context) -> assertThat(context.getBean(AsyncAnnotationBeanPostProcessor.class).getOrder())
				.isEqualTo(7));
	}

	@Configuration(proxyBeanMethods = false)
	@EnableScheduling
	static class Scheduling {

	}

	@Configuration(proxyBeanMethods = false)
	@EnableAsync(order = 7)
	static class OrderedAsync {

	}

	record Configurer(List<Throwable> handled) implements AsyncConfigurer {

		@Override
		public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
			return (failure, method, arguments) -> this.handled.add(failure);
		}

	}

}
