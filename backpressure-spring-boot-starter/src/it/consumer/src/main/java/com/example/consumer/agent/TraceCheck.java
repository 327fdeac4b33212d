package com.example.consumer.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import com.example.consumer.Check;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.context.Scope;

import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Component;

import static org.assertj.core.api.Assertions.assertThat;

/** Under OpenTelemetry's agent, a task is in its caller's trace and in no other. */
@Component
record TraceCheck(Elastic elastic, Gated gated, ApplicationContext context) implements Check {

	@Override
	public void whileFull() {
	}

	@Override
	public void afterRecovery() throws Exception {
		List<Consumer<Runnable>> ways = new ArrayList<>(List.of(this.elastic::plain, this.elastic::future,
				this.elastic::completable, this.gated::plain, this.gated::future, this.gated::completable));
		for (String name : List.of("work", "reports")) {
			ExecutorService executor = this.context.getBean(name, ExecutorService.class);
			ways.add(executor::execute);
			ways.add(executor::submit);
			ways.add((task) -> executor.submit((Callable<Object>) Executors.callable(task)));
		}
		BlockingQueue<String> seen = new LinkedBlockingQueue<>();
		Runnable task = () -> seen.add(Span.current().getSpanContext().getTraceId());
		for (Consumer<Runnable> way : ways) {
			Span span = GlobalOpenTelemetry.getTracer("consumer").spanBuilder("request").startSpan();
			assertThat(span.getSpanContext().isValid()).as("the agent is running").isTrue();
			try (Scope scope = span.makeCurrent()) {
				way.accept(task);
			}
			span.end();
			assertThat(seen.poll(60, TimeUnit.SECONDS)).as("way %d", ways.indexOf(way))
				.isEqualTo(span.getSpanContext().getTraceId());
			way.accept(task);
			assertThat(seen.poll(60, TimeUnit.SECONDS)).isEqualTo(TraceId.getInvalid());
		}
	}

	@Component
	@Async("work")
	static class Elastic {

		public void plain(Runnable task) {
			task.run();
		}

		public Future<Void> future(Runnable task) {
			return completable(task);
		}

		public CompletableFuture<Void> completable(Runnable task) {
			task.run();
			return CompletableFuture.completedFuture(null);
		}

	}

	@Component
	@Async("reports")
	static class Gated {

		public void plain(Runnable task) {
			task.run();
		}

		public Future<Void> future(Runnable task) {
			return completable(task);
		}

		public CompletableFuture<Void> completable(Runnable task) {
			task.run();
			return CompletableFuture.completedFuture(null);
		}

	}

}
