package io.github.backpressure.docs;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;

import io.github.backpressure.Outcome;
import io.github.backpressure.PressureEvent;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.scheduling.annotation.Async;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class UpstreamExamplesTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@Test
	void listenersFollowThePressure() {
		this.app.with("executors.work.capacity=1").withBean(Crawler.class).run((context) -> {
			Set<String> strained = context.getBean(Crawler.class).strained;
			context.getBean("work", ExecutorService.class).submit(this.app::hold);
			await().until(() -> strained.contains("work"));
			this.app.release();
			await().until(strained::isEmpty);
		});
	}

	@Test
	void kafkaListenerReturnsTheFutureOfItsWork() {
		this.app.with("executors.orders.capacity=200")
			.withBean(Orders.class)
			.withBean(OrderListener.class)
			.run((context) -> {
				context.getBean(OrderListener.class).onOrder("tea").get();
				assertThat(TestApplication.queue(context, "orders").snapshot().count(Outcome.COMPLETED)).isOne();
			});
	}

	static class Crawler {

		final Set<String> strained = ConcurrentHashMap.newKeySet();

		@EventListener
		void slowDown(PressureEvent.Began event) {
			this.strained.add(event.queue());
		}

		@EventListener
		void speedUp(PressureEvent.Ended event) {
			this.strained.remove(event.queue());
		}

	}

	static class OrderListener {

		private final Orders orders;

		OrderListener(Orders orders) {
			this.orders = orders;
		}

		@KafkaListener(id = "new-orders", topics = "orders")
		CompletableFuture<Void> onOrder(String order) {
			return this.orders.process(order); // An @Async("orders") method.
		}

	}

	static class Orders {

		@Async("orders")
		CompletableFuture<Void> process(String order) {
			return CompletableFuture.completedFuture(null);
		}

	}

}
