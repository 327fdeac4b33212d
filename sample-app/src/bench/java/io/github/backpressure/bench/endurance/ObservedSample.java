package io.github.backpressure.bench.endurance;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Queues;
import io.github.backpressure.bench.harness.Child;
import io.github.backpressure.sample.SampleApplication;

import org.springframework.boot.SpringApplication;

/** The sample, which prints its books once its context has closed. */
final class ObservedSample {

	private ObservedSample() {
	}

	public static void main(String[] args) {
		Child.dieWithParent();
		Queues queues = SpringApplication.run(SampleApplication.class, args).getBean(Queues.class);
		SpringApplication.getShutdownHandlers().add(() -> queues.all().forEach((queue) -> print(queue.snapshot())));
		System.out.println("Observing " + queues.all().size() + " queues");
	}

	private static void print(QueueSnapshot queue) {
		System.out.printf("Final %s submitted=%d%n", queue.name(), queue.submitted());
		for (Outcome outcome : Outcome.values()) {
			System.out.printf("Final %s %s=%d%n", queue.name(), outcome.label(), queue.count(outcome));
		}
	}

}
