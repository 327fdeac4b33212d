package io.github.backpressure.internal.adapter.pressure;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;

import io.github.backpressure.PressureEvent;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.context.support.GenericApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class UpstreamTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@Test
	void listenersHearEachCrossingOnceEvenAfterOneFails() {
		this.app.with("executors.work.capacity=10", "pressure.high-watermark=30%", "pressure.low-watermark=0")
			.withBean(Ear.class)
			.run((context) -> {
				fill(context, 3);
				Ear ear = context.getBean(Ear.class);
				await().until(() -> ear.heard.size() == 1);
				this.app.release();
				await().until(() -> ear.heard.size() == 2);
				assertThat(ear.heard).containsExactly("Began work on backpressure-events",
						"Ended work on backpressure-events");
			});
	}

	@Test
	void pressureDuringStartUpIsHeardOnceListenersExist() {
		this.app.with("executors.work.capacity=1")
			.withBean(Ear.class)
			.withInitializer(
					(context) -> ((GenericApplicationContext) context).registerBean("early", String.class, () -> {
						fill(context, 1);
						return context.getBean(PressureWatch.class)
							.judge(TestApplication.queue(context, "work"))
							.toString();
					}))
			.run((context) -> await().until(() -> context.getBean(Ear.class).heard.size() == 1));
	}

	@Test
	void sustainedPressureLeavesReadinessUntilItIsOver() {
		withReadiness().run((context) -> {
			AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
			fill(context, 2);
			await().until(() -> readiness(context) == ReadinessState.REFUSING_TRAFFIC);
			this.app.release();
			await().until(() -> readiness(context) == ReadinessState.ACCEPTING_TRAFFIC);
		});
	}

	@Test
	void recoveryDoesNotUndoTheApplicationsRefusal() {
		withReadiness().run((context) -> {
			AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
			fill(context, 2);
			await().until(() -> readiness(context) == ReadinessState.REFUSING_TRAFFIC);
			AvailabilityChangeEvent.publish(context, ReadinessState.REFUSING_TRAFFIC);
			this.app.release();
			await().until(() -> context.getBean(Ear.class).heard.size() == 2);
			await().during(Duration.ofMillis(600)).until(() -> readiness(context) == ReadinessState.REFUSING_TRAFFIC);
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "enabled=false", "after=1h", "queues=other" })
	void readinessStaysUnlessThePressureCounts(String setting) {
		withReadiness().withPropertyValues("backpressure.executors.other=", "backpressure.readiness." + setting)
			.run((context) -> {
				AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
				fill(context, 2);
				await().until(() -> context.getBean(Ear.class).heard.size() == 1);
				await().during(Duration.ofMillis(600))
					.until(() -> readiness(context) == ReadinessState.ACCEPTING_TRAFFIC);
			});
	}

	@ParameterizedTest
	@CsvSource({ "pressure.high-watermark=80, must be from 0 to 1", "pressure.high-watermark=40%, below the high one",
			"readiness.after=-1s, must not be negative", "readiness.queues=wrok, not among the queues [work]",
			"monitors.file-max-age=-1s, must not be negative", "learning.file=., is a directory" })
	void settingThatCannotWorkStopsStartUp(String setting, String cause) {
		withReadiness().withPropertyValues("backpressure." + setting)
			.run((context) -> assertThat(TestApplication.failure(context))
				.contains(setting.substring(0, setting.indexOf('=')), cause));
	}

	private ApplicationContextRunner withReadiness() {
		return this.app.with("executors.work.capacity=2", "readiness.enabled=true", "readiness.after=0")
			.withConfiguration(AutoConfigurations.of(ApplicationAvailabilityAutoConfiguration.class))
			.withBean(Ear.class);
	}

	private void fill(ApplicationContext context, int tasks) {
		for (int i = 0; i < tasks; i++) {
			context.getBean("work", ExecutorService.class).submit(this.app::hold);
		}
	}

	private static ReadinessState readiness(ApplicationContext context) {
		return context.getBean(ApplicationAvailability.class).getReadinessState();
	}

	static class Ear {

		final List<String> heard = new CopyOnWriteArrayList<>();

		@EventListener
		void on(PressureEvent event) {
			this.heard.add(
					event.getClass().getSimpleName() + " " + event.queue() + " on " + Thread.currentThread().getName());
			throw new IllegalStateException("A listener's fault");
		}

	}

}
