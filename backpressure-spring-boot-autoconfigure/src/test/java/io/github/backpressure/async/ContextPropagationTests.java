package io.github.backpressure.async;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

import io.github.backpressure.autoconfigure.Jobs;
import io.github.backpressure.autoconfigure.TestApplication;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.MDC;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.Ordered;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;

import static org.assertj.core.api.Assertions.assertThat;

class ContextPropagationTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final ApplicationContextRunner runner = this.app
		.with("defaults.propagate-context=true", "executors.work.max-concurrency=1")
		.withBean(Jobs.class);

	@AfterEach
	void clearMdc() {
		MDC.clear();
	}

	@Test
	void taskSeesTheCallersTraceAndMdcAndLeavesNothingBehind() {
		ObservationRegistry observations = ObservationRegistry.create();
		observations.observationConfig().observationHandler((observed) -> true);
		Callable<String> look = () -> {
			Observation current = observations.getCurrentObservation();
			String seen = ((current != null) ? current.getContext().getName() : null) + " " + MDC.get("user") + " "
					+ MDC.get("own");
			MDC.put("own", "left");
			return seen;
		};
		this.runner.run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			MDC.put("user", "ada");
			assertThat(
					Observation.createNotStarted("request", observations).observeChecked(() -> jobs.future(look).get()))
				.isEqualTo("request ada null");
			MDC.clear();
			assertThat(jobs.completable(look).get()).isEqualTo("null null null");
			assertThat(jobs.completable(look).get()).isEqualTo("null null null");
		});
	}

	@Test
	void isOffUnlessAskedFor() {
		MDC.put("user", "ada");
		this.runner.withPropertyValues("backpressure.executors.work.propagate-context=false")
			.run((context) -> assertThat(context.getBean(Jobs.class).future(() -> MDC.get("user")).get()).isNull());
	}

	@Test
	void eachDecoratorAppliesOnceInOrderAndInsideTheContext() {
		List<String> calls = new CopyOnWriteArrayList<>();
		MDC.put("user", "ada");
		this.runner.withBean("second", Named.class, () -> new Named(2, calls))
			.withBean("first", Named.class, () -> new Named(1, calls))
			.run((context) -> {
				context.getBean(Jobs.class).completable(() -> calls.add("task")).get();
				assertThat(calls).containsExactly("decorate 1", "decorate 2", "run 2 as ada", "run 1 as ada", "task");
			});
	}

	@Test
	void priorityOrderSurvivesDecoration() {
		List<String> order = new CopyOnWriteArrayList<>();
		this.runner.withPropertyValues("backpressure.executors.work.order=priority")
			.withBean(Ranked.class)
			.run((context) -> {
				context.getBean(Jobs.class).fire(this.app::hold);
				this.app.awaitHeld(1);
				Ranked ranked = context.getBean(Ranked.class);
				ranked.low(order, "low");
				ranked.high(order, "high-1");
				ranked.high(order, "high-2");
			});
		assertThat(order).containsExactly("high-1", "high-2", "low");
	}

	record Named(int order, List<String> calls) implements TaskDecorator, Ordered {

		@Override
		public Runnable decorate(Runnable task) {
			this.calls.add("decorate " + this.order);
			return () -> {
				this.calls.add("run " + this.order + " as " + MDC.get("user"));
				task.run();
			};
		}

		@Override
		public int getOrder() {
			return this.order;
		}

	}

	@Async("work")
	@TaskPriority(-1)
	static class Ranked {

		void low(List<String> order, String name) {
			order.add(name);
		}

		@TaskPriority(5)
		void high(List<String> order, String name) {
			order.add(name);
		}

	}

}
