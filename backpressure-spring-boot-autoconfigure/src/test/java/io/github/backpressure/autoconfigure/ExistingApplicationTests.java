package io.github.backpressure.autoconfigure;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;

import io.github.backpressure.Outcome;
import io.github.backpressure.Queues;
import io.github.backpressure.async.BackpressureTaskExecutor;
import io.github.backpressure.async.TaskPriority;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.TaskProfile;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static io.github.backpressure.autoconfigure.TestApplication.failure;
import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** What worked with a {@code ThreadPoolTaskExecutor} bean works with a declared one. */
class ExistingApplicationTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final List<TaskProfile> profiles = new CopyOnWriteArrayList<>();

	/** A gated executor shows each task's profile to the predictor. */
	private ApplicationContextRunner profiled() {
		return this.app.with("executors.work.type=resource-constraining")
			.withBean(LoadPredictor.class, () -> (task, learned) -> {
				this.profiles.add(task);
				return learned;
			});
	}

	private static String thread(ApplicationContext context) throws Exception {
		return context.getBean(Jobs.class).future(() -> Thread.currentThread().getName()).get();
	}

	private static String bareThread(ApplicationContext context) {
		return context.getBean(Jobs.class).bareThreadName().join();
	}

	private static void awaitFailure(ApplicationContext context) {
		await().until(() -> queue(context, "work").snapshot().count(Outcome.FAILED) == 1);
	}

	@Test
	void beanReplacesAnExecutorWhereOverridingIsAllowedAndItsQueueCanStillBeNamed() {
		this.app.with("executors.work=", "readiness.queues=work")
			.withAllowBeanDefinitionOverriding(true)
			.withBean("work", SyncTaskExecutor.class)
			.withBean(Jobs.class)
			.run((context) -> {
				assertThat(thread(context)).isEqualTo(Thread.currentThread().getName());
				assertThat(queue(context, "work").snapshot().submitted()).isZero();
			});
	}

	@Test
	void beanThatIsNoExecutorReplacesNone() {
		this.app.with("executors.work=")
			.withAllowBeanDefinitionOverriding(true)
			.withBean("work", String.class, () -> "a service")
			.run((context) -> assertThat(failure(context)).contains("used twice", "'work'"));
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void executorWorksBehindAProxy(boolean classProxy) {
		List<String> intercepted = new CopyOnWriteArrayList<>();
		BeanPostProcessor proxying = new BeanPostProcessor() {

			@Override
			public Object postProcessAfterInitialization(Object bean, String name) {
				if (!name.equals("work")) {
					return bean;
				}
				ProxyFactory factory = new ProxyFactory(bean);
				factory.setProxyTargetClass(classProxy);
				factory.addAdvice((MethodInterceptor) (call) -> {
					intercepted.add(call.getMethod().getName());
					return call.proceed();
				});
				return factory.getProxy();
			}

		};
		profiled().withBean(BeanPostProcessor.class, () -> proxying).withBean(Jobs.class).run((context) -> {
			context.getBean(Jobs.class).fire(() -> {
				throw new IOException("broken");
			});
			awaitFailure(context);
			assertThat(intercepted).contains("submit");
			assertThat(this.profiles).extracting(TaskProfile::kind).containsOnly(Jobs.class.getName() + "#fire");
			if (classProxy) {
				BackpressureTaskExecutor executor = context.getBean("work", BackpressureTaskExecutor.class);
				assertThat(executor.queue()).isSameAs(queue(context, "work"));
				assertThat(executor.submit(() -> "ran", TaskProfile.ofType(Jobs.class)).get()).isEqualTo("ran");
			}
		});
	}

	@Test
	void childContextRunsAsyncOnItsOwnExecutor() {
		this.app.with("executors.mail=")
			.run((parent) -> this.app.with("executors.work=").withParent(parent).withBean(Jobs.class).run((child) -> {
				assertThat(thread(child)).contains("work");
				assertThat(queue(child, "work").snapshot().submitted()).isOne();
			}));
	}

	@Test
	void childContextSharesTheQueuesWhosePropertiesItOnlyInherits() {
		this.app.with("executors.work=", "executors.mail=", "channels.newWords.capacity=5")
			.withUserConfiguration(ChannelBeanTests.Words.class)
			.run((parent) -> this.app.with("executors.mail.capacity=5")
				.withParent(parent)
				.withBean(Jobs.class)
				.run((child) -> {
					assertThat(thread(child)).contains("work");
					assertThat(queue(parent, "work").snapshot().submitted()).isOne();
					assertThat(queue(child, "work")).isSameAs(queue(parent, "work"));
					assertThat(child.getBean(Queues.class).all()).singleElement().isNotSameAs(queue(parent, "mail"));
				}));
	}

	@Test
	void methodOfAnInterfaceWithoutAClassKeepsItsKindPriorityAndFailure() {
		Object repository = Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] { Repository.class },
				(proxy, method, arguments) -> switch (method.getName()) {
					case "purge" -> throw new IllegalStateException("broken");
					case "hashCode" -> 0;
					case "equals" -> proxy == arguments[0];
					default -> "repository";
				});
		profiled().withBean(Repository.class, () -> (Repository) repository).run((context) -> {
			context.getBean(Repository.class).purge();
			awaitFailure(context);
			assertThat(this.profiles).containsOnly(new TaskProfile(Repository.class.getName() + "#purge", 7, null));
		});
	}

	@Test
	void expressionMayNameTheExecutorThroughTheBeanItself() {
		profiled().withBean("routed", Routed.class).run((context) -> {
			assertThat(context.getBean(Routed.class).thread().get()).contains("work");
			assertThat(this.profiles).extracting(TaskProfile::kind).containsOnly(Routed.class.getName() + "#thread");
		});
	}

	@Test
	void parameterGetsTheExecutorWhoseNameItHasUnlessItIsQualified() {
		this.app.with("executors.work=", "executors.mail=").withBean(Injected.class).run((context) -> {
			Injected bean = context.getBean(Injected.class);
			assertThat(bean.work()).isSameAs(context.getBean("work"));
			assertThat(bean.mail()).isSameAs(context.getBean("work"));
			assertThat(bean.other()).isSameAs(context.getBean("applicationTaskExecutor"));
		});
	}

	private ApplicationContextRunner withTaskExecutor() {
		return this.app.with("executors.work=", "executors.taskExecutor=").withBean(Jobs.class);
	}

	@Test
	void bareAsyncStaysOnTaskExecutor() {
		AsyncConfigurer onlyAHandler = new AsyncConfigurer() {
		};
		for (ApplicationContextRunner runner : List.of(withTaskExecutor(),
				withTaskExecutor().withBean(AsyncConfigurer.class, () -> onlyAHandler),
				withTaskExecutor().withBean("other", SimpleAsyncTaskExecutor.class))) {
			runner.run((context) -> assertThat(bareThread(context)).contains("taskExecutor"));
		}
	}

	@Test
	void whatWonOverTaskExecutorStillDoes() {
		AsyncConfigurer configurer = new AsyncConfigurer() {

			@Override
			public Executor getAsyncExecutor() {
				return new SimpleAsyncTaskExecutor("task-");
			}

		};
		for (ApplicationContextRunner runner : List.of(
				withTaskExecutor().withBean(AsyncConfigurer.class, () -> configurer),
				withTaskExecutor().withPropertyValues("spring.task.execution.mode=force"),
				withTaskExecutor().withBean("other", SimpleAsyncTaskExecutor.class,
						() -> new SimpleAsyncTaskExecutor("task-"), (definition) -> definition.setPrimary(true)))) {
			runner.run((context) -> assertThat(bareThread(context)).startsWith("task-"));
		}
	}

	@Test
	void executorHasTheMetersOfAPool() {
		ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
		pool.initialize();
		MeterRegistry expected = new SimpleMeterRegistry();
		new ExecutorServiceMetrics(pool.getThreadPoolExecutor(), "work", List.of()).bindTo(expected);
		pool.shutdown();
		this.app.with("executors.work.max-concurrency=2", "executors.work.capacity=10")
			.withBean(SimpleMeterRegistry.class)
			.withBean(Jobs.class)
			.run((context) -> {
				MeterRegistry meters = context.getBean(MeterRegistry.class);
				assertThat(meters.getMeters()).extracting(ExistingApplicationTests::describe)
					.containsAll(expected.getMeters().stream().map(ExistingApplicationTests::describe).toList());
				thread(context);
				for (int i = 0; i < 5; i++) {
					context.getBean(Jobs.class).fire(this.app::hold);
				}
				this.app.awaitHeld(2);
				await().untilAsserted(() -> assertThat(
						List.of("completed", "active", "queued", "queue.remaining", "pool.size", "pool.max"))
					.map((name) -> meters.get("executor." + name).meter().measure().iterator().next().getValue())
					.containsExactly(1.0, 2.0, 3.0, 5.0, 2.0, 2.0));
			});
	}

	private static String describe(Meter meter) {
		return meter.getId() + " " + meter.getId().getType() + " " + meter.getId().getBaseUnit();
	}

	record Injected(Executor work, @Qualifier("work") Executor mail, Executor other) {
	}

	@TaskPriority(7)
	public interface Repository {

		@Async("work")
		void purge();

	}

	public static class Routed {

		public String executor() {
			return "work";
		}

		@Async("#{@routed.executor()}")
		public CompletableFuture<String> thread() {
			return CompletableFuture.completedFuture(Thread.currentThread().getName());
		}

	}

}
