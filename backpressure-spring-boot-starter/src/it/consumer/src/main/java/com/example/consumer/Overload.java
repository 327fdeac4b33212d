package com.example.consumer;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.PressureEvent;
import io.github.backpressure.Queues;
import io.github.backpressure.async.TaskRefusedException;

import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

/** The overload itself, with the checks that hold in every kind of application. */
@Component
class Overload {

	private final List<PressureEvent> events = new CopyOnWriteArrayList<>();

	private final Jobs jobs;

	private final Queues queues;

	private final ApplicationAvailability availability;

	private final Environment environment;

	Overload(Jobs jobs, Queues queues, ApplicationAvailability availability, Environment environment) {
		this.jobs = jobs;
		this.queues = queues;
		this.availability = availability;
		this.environment = environment;
	}

	@EventListener(condition = "#event.queue() == 'work'")
	void on(PressureEvent event) {
		this.events.add(event);
	}

	void run(Collection<Check> checks) throws Exception {
		assertThat(checks).hasSize(Integer.getInteger("expected.checks"));
		ManagedQueue queue = this.queues.find("work").orElseThrow();
		CountDownLatch release = new CountDownLatch(1);
		List<CompletableFuture<Thread>> accepted = new ArrayList<>();
		for (int i = 0; i < 10; i++) {
			accepted.add(this.jobs.work(release));
		}
		assertThatExceptionOfType(TaskRefusedException.class).isThrownBy(() -> this.jobs.work(release));
		await().until(() -> queue.snapshot().running() == 4 && queue.snapshot().queued() == 6);
		await().until(() -> this.availability.getReadinessState() == ReadinessState.REFUSING_TRAFFIC);
		for (Check check : checks) {
			check.whileFull();
		}
		release.countDown();
		accepted.forEach((job) -> checkThread(job.join(), "backpressure.defaults.virtual-threads"));
		checkThread(this.jobs.report(1024).join(), "backpressure.defaults.virtual-threads");
		checkThread(this.jobs.bare().join(), "spring.threads.virtual.enabled");
		assertThat(queue.snapshot().count(Outcome.COMPLETED)).isGreaterThanOrEqualTo(10);
		await().until(() -> this.availability.getReadinessState() == ReadinessState.ACCEPTING_TRAFFIC);
		await().untilAsserted(() -> assertThat(this.events).hasExactlyElementsOfTypes(PressureEvent.Began.class,
				PressureEvent.Ended.class));
		for (Check check : checks) {
			check.afterRecovery();
		}
	}

	private void checkThread(Thread thread, String virtualSwitch) {
		assertThat(thread).isNotSameAs(Thread.currentThread());
		// Thread.isVirtual() is not in Java 17.
		assertThat(thread.toString().startsWith("VirtualThread")).as("%s follows %s", thread, virtualSwitch)
			.isEqualTo(this.environment.getProperty(virtualSwitch, Boolean.class, false));
	}

}
