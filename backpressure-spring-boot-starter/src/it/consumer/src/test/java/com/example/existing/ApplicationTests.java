package com.example.existing;

import java.time.Duration;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.Queues;
import io.github.backpressure.constraint.TaskProfile;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.modulith.events.IncompleteEventPublications;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@SpringBootTest
class ApplicationTests {

	@Autowired
	Queues queues;

	@Autowired
	MailService mail;

	@Autowired
	Profiles profiles;

	@Test
	void sendsTheMail() throws Exception {
		this.mail.send("ada@example.com");
		this.queues.awaitIdle(Duration.ofSeconds(10));
		assertThat(this.mail.outbox()).contains("ada@example.com");
	}

	@Test
	void bareAsyncStaysOnTaskExecutorWhichKeepsItsMeters(@Autowired MeterRegistry meters) {
		assertThat(this.mail.bare().join().getName()).startsWith("taskExecutor");
		await().until(() -> meters.get("executor.completed").tag("name", "taskExecutor").functionCounter().count() > 0);
	}

	@Test
	void expressionNamesTheExecutor() {
		assertThat(this.mail.routed().join().getName()).startsWith("reports");
		assertThat(this.profiles.seen).extracting(TaskProfile::kind).contains(MailService.class.getName() + "#routed");
	}

	@Test
	void repositoryMethodKeepsItsKindAndPriority(@Autowired Customers customers) {
		customers.save(new Customers.Customer(null, "Ada"));
		assertThat(customers.findByName("Ada").join()).hasSize(1);
		assertThat(this.profiles.seen).contains(new TaskProfile(Customers.class.getName() + "#findByName", 7, null));
	}

	@Test
	void modulithKeepsARefusedEventUntilItIsResubmitted(@Autowired TransactionTemplate transaction,
			@Autowired ApplicationEventPublisher publisher, @Autowired IncompleteEventPublications incomplete,
			@Autowired JdbcTemplate jdbc, @Autowired Shipping shipping) throws Exception {
		String open = "select count(*) from event_publication where completion_date is null";
		ManagedQueue events = this.queues.find("events").orElseThrow();
		events.pause();
		transaction.executeWithoutResult((status) -> {
			publisher.publishEvent(new Shipping.OrderPlaced(1));
			publisher.publishEvent(new Shipping.OrderPlaced(2));
		});
		events.resume();
		this.queues.awaitIdle(Duration.ofSeconds(10));
		assertThat(events.snapshot().count(Outcome.REJECTED)).isOne();
		assertThat(jdbc.queryForObject(open, Integer.class)).isOne();
		resubmit(incomplete, Duration.ZERO);
		this.queues.awaitIdle(Duration.ofSeconds(10));
		assertThat(jdbc.queryForObject(open, Integer.class)).isZero();
		assertThat(shipping.threads()).hasSize(2).allMatch((thread) -> thread.startsWith("events"));
	}

	private void resubmit(IncompleteEventPublications incomplete, Duration age) {
		incomplete.resubmitIncompletePublicationsOlderThan(age);
	}

}
