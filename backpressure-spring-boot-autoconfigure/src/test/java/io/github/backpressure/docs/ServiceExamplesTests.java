package io.github.backpressure.docs;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import io.github.backpressure.Outcome;
import io.github.backpressure.Queues;
import io.github.backpressure.Rate;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.async.TaskKey;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.executor.StoppedMachine;
import io.github.backpressure.internal.adapter.actuate.BackpressureMetrics;
import io.github.backpressure.internal.adapter.actuate.QueueDescriptor;
import io.github.backpressure.internal.adapter.actuate.QueuesEndpoint;
import io.github.backpressure.internal.adapter.actuate.QueuesHealth;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.github.backpressure.resource.ResourceSampler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Work that calls other services, through a real {@code @Async} proxy. */
class ServiceExamplesTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final StoppedMachine machine = new StoppedMachine();

	private final List<String> delivered = new CopyOnWriteArrayList<>();

	private ApplicationContextRunner with(String... properties) {
		return this.app.with(Arrays.stream(properties).map("executors.webhooks."::concat).toArray(String[]::new))
			.withBean(Admission.class,
					() -> Admission.builder(ResourceSampler.builder().machine(this.machine).build()).build())
			.withBean(Webhooks.class, () -> new Webhooks(this.delivered));
	}

	@Test
	void otherMethodsGoOnWhileEveryCallOfOneHangs() {
		// On the real clock, by which the gate sees that the tasks wait and use no CPU.
		this.app.with("executors.webhooks.type=resource-constraining")
			.withBean(Webhooks.class, () -> new Webhooks(this.delivered))
			.run((context) -> {
				Webhooks webhooks = context.getBean(Webhooks.class);
				for (int i = 0; i < 20; i++) {
					webhooks.call(() -> "answer").get();
				}
				IntStream.range(0, 2000).forEach((i) -> webhooks.call(this.app::hold));
				eventually(() -> assertThat(queue(context, "webhooks").snapshot().heldBy()).isNotNull());
				IntStream.range(0, 100).forEach((i) -> webhooks.deliver("acme", "event"));
				eventually(
						() -> assertThat(this.delivered).as("%s", queue(context, "webhooks").snapshot()).hasSize(100));
			});
	}

	@Test
	void seventyHungTasksShowInTheEndpointAMeterAndHealth() {
		with("max-concurrency=100").run((context) -> {
			Webhooks webhooks = context.getBean(Webhooks.class);
			MeterRegistry meters = new SimpleMeterRegistry();
			context.getBean(BackpressureMetrics.class).bindTo(meters);
			webhooks.call(() -> this.machine.advance(Duration.ofMillis(103))).get();
			IntStream.range(0, 70).forEach((i) -> webhooks.call(this.app::hold));
			this.app.awaitHeld(70);
			this.machine.advance(Duration.ofSeconds(6));
			String kind = Webhooks.class.getName() + "#call";
			Queues queues = context.getBean(Queues.class);
			QueueDescriptor shown = new QueuesEndpoint(queues).queue("webhooks");
			assertThat(shown.stuck()).isEqualTo(70);
			assertThat(shown.oldestRunning()).hasSize(10).containsOnly(new QueueDescriptor.Running(kind, 6000, true));
			assertThat(shown.outcomesByKind()).isEqualTo(Map.of(kind, Map.of("completed", 1L)));
			assertThat(meters.get("backpressure.stuck").gauge().value()).isEqualTo(70);
			assertThat(meters.get("backpressure.oldest.running.age").timeGauge().value(TimeUnit.SECONDS)).isEqualTo(6);
			PressureWatch pressure = context.getBean(PressureWatch.class);
			assertThat(QueuesHealth.of(queues, pressure).details().get("webhooks"))
				.hasFieldOrPropertyWithValue("reason", "stuck: 70 of " + kind);
			assertThat(pressure.judge(queue(context, "webhooks")).underPressure()).as("counts against readiness")
				.isFalse();
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "elastic", "resource-constraining" })
	void oneTenantsFloodNeitherCrowdsOutNorDelaysAnother(String type) {
		with("type=" + type, "order=fair", "capacity=100", "max-concurrency=1").run((context) -> {
			Webhooks webhooks = context.getBean(Webhooks.class);
			queue(context, "webhooks").pause();
			assertThat(reasonOf(() -> IntStream.range(0, 100).forEach((i) -> webhooks.deliver("flood", "event"))))
				.isEqualTo(RefusalReason.OVER_SHARE);
			webhooks.deliver("quiet", "event");
			queue(context, "webhooks").resume();
			eventually(() -> assertThat(this.delivered).hasSize(81).startsWith("flood", "quiet"));
		});
	}

	@Test
	void aRateHoldsCallsUntilItIsRaised() {
		with("rate=1/h").run((context) -> {
			Queues queues = context.getBean(Queues.class);
			IntStream.range(0, 2).forEach((i) -> context.getBean(Webhooks.class).deliver("acme", "event"));
			eventually(() -> assertThat(new QueuesEndpoint(queues).queue("webhooks").heldBy()).isNotNull()
				.hasFieldOrPropertyWithValue("resource", "rate"));
			this.machine.advance(Duration.ofSeconds(1));
			queues.find("webhooks").orElseThrow().reconfigure((settings) -> settings.rate(Rate.parse("20/s")));
			eventually(() -> assertThat(this.delivered).hasSize(2));
		});
	}

	@Test
	void springRetriesWithinOneTaskAndOneStartOfTheRate() {
		with("rate=1/h").withUserConfiguration(Resilience.class).run((context) -> {
			AtomicInteger attempts = new AtomicInteger();
			Future<String> answer = context.getBean(Pings.class).ping(() -> {
				if (attempts.incrementAndGet() < 3) {
					throw new IOException("Connection reset");
				}
				return "pong";
			});
			assertThat(answer.get(30, TimeUnit.SECONDS)).isEqualTo("pong");
			assertThat(queue(context, "webhooks").outcomesByKind().values())
				.containsExactly(Map.of(Outcome.COMPLETED, 1L));
		});
	}

	@Test
	void aTimeoutEndsTheRetriesToo() {
		with("timeout=30s").withUserConfiguration(Resilience.class).run((context) -> {
			Future<String> answer = context.getBean(Pings.class).ping(this.app::hold);
			this.app.awaitHeld(1);
			this.machine.advance(Duration.ofSeconds(30));
			assertThatThrownBy(() -> answer.get(30, TimeUnit.SECONDS)).hasCauseInstanceOf(TimeoutException.class);
			eventually(() -> assertThat(queue(context, "webhooks").snapshot().count(Outcome.TIMED_OUT)).isOne());
		});
	}

	@ParameterizedTest
	@ValueSource(classes = { UnknownArgument.class, NoArgument.class })
	void aKeyThatNamesNoArgumentStopsStartUp(Class<?> bean) {
		with("order=fair").withBean(bean)
			.run((context) -> assertThat(TestApplication.failure(context)).contains("@TaskKey",
					bean.getName() + "#send", "argument", "\"#tenant\""));
	}

	static class Webhooks {

		private final List<String> delivered;

		Webhooks(List<String> delivered) {
			this.delivered = delivered;
		}

		@Async("webhooks")
		@TaskKey("#tenant")
		public void deliver(String tenant, String event) {
			post(tenant, event);
		}

		@SuppressWarnings("UnusedVariable") // The example passes an event on.
		private void post(String tenant, String event) {
			this.delivered.add(tenant);
		}

		@Async("webhooks")
		public CompletableFuture<Object> call(Callable<?> service) {
			try {
				return CompletableFuture.completedFuture(service.call());
			}
			catch (Exception ex) {
				return CompletableFuture.failedFuture(ex);
			}
		}

	}

	static class Pings {

		@Async("webhooks")
		@Retryable(includes = IOException.class, maxRetries = 3, delay = 100, multiplier = 2)
		public CompletableFuture<String> ping(Callable<String> service) throws Exception {
			return CompletableFuture.completedFuture(service.call());
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableResilientMethods
	@Import(Pings.class)
	static class Resilience {

	}

	static class UnknownArgument {

		@Async("webhooks")
		@TaskKey("#customer")
		public void send(String account) {
		}

	}

	static class NoArgument {

		@Async("webhooks")
		@TaskKey("account")
		public void send(String account) {
		}

	}

}
