package io.github.backpressure.postgres;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.Callable;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import io.github.backpressure.forked.EmbeddedBroker;
import io.github.backpressure.forked.ForkedJvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.quartz.JobBuilder;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;
import org.springframework.scheduling.quartz.SpringBeanJobFactory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Work that waits in a broker or a scheduler's table outlives its process. */
class DurableWorkTests {

	private static final int EACH = 30;

	@TempDir
	Path directory;

	@Test
	void aKillInMidRunLosesNothing() throws Exception {
		DataSource database = new DriverManagerDataSource(SharedPostgres.SERVER.url());
		new ResourceDatabasePopulator(new ClassPathResource("org/quartz/impl/jdbcjobstore/tables_postgres.sql"))
			.execute(database);
		JdbcTemplate jdbc = new JdbcTemplate(database);
		jdbc.execute("create table durable_report (id bigint primary key)");
		Callable<Integer> built = () -> jdbc.queryForObject("select count(*) from durable_report", Integer.class);
		try (ForkedJvm first = start(true)) {
			await().atMost(Duration.ofSeconds(60))
				.untilAsserted(() -> assertThat(first.output()).contains("In mid-run"));
		}
		assertThat(built.call()).isLessThanOrEqualTo(Archive.BEFORE_THE_KILL);
		try (ForkedJvm second = start(false)) {
			await().atMost(Duration.ofSeconds(60))
				.untilAsserted(() -> assertThat(built.call()).as("%s", second.output()).isEqualTo(2 * EACH));
		}
	}

	private ForkedJvm start(boolean first) throws IOException {
		return new ForkedJvm(this.directory, Service.class, "--first=" + first, "--url=" + SharedPostgres.SERVER.url(),
				"--broker.directory=" + this.directory,
				// The second has too little room for the scheduler's threads, and refuses
				// jobs.
				"--backpressure.executors.exports.max-concurrency=2", "--backpressure.executors.jobs.max-concurrency=2",
				"--backpressure.executors.jobs.capacity=" + (first ? 10 : 8));
	}

	static class Service {

		public static void main(String[] arguments) throws Exception {
			// On Java 25 Netty avoids Unsafe, without which Artemis cannot free its
			// journal.
			System.setProperty("io.netty.noUnsafe", "false");
			ApplicationContext context = ForkedJvm
				.application(Service.class, EmbeddedBroker.class, Archive.class, Reports.class)
				.run(arguments);
			Queues queues = context.getBean(Queues.class);
			Scheduler scheduler = context.getBean(Scheduler.class);
			if (!context.getEnvironment().getRequiredProperty("first", Boolean.class)) {
				ManagedQueue jobs = queues.find("jobs").orElseThrow();
				jobs.pause();
				scheduler.start();
				await().atMost(Duration.ofSeconds(30)).until(() -> jobs.usage().refused() > 0);
				jobs.resume();
				return;
			}
			for (long id = 0; id < EACH; id++) {
				context.getBean(JmsTemplate.class).convertAndSend("reports", id);
				schedule(scheduler, EACH + id);
			}
			scheduler.start();
			await().atMost(Duration.ofSeconds(30))
				.until(() -> Archive.hanging.get() == 4
						&& queues.all().stream().allMatch((queue) -> queue.snapshot().queued() > 0));
			System.out.println("In mid-run");
		}

		private static void schedule(Scheduler scheduler, long id) throws SchedulerException {
			scheduler.scheduleJob(JobBuilder.newJob(ReportJob.class).usingJobData("id", id).requestRecovery().build(),
					TriggerBuilder.newTrigger().build());
		}

		@Bean
		HikariDataSource dataSource(Environment environment) {
			HikariDataSource pool = new HikariDataSource();
			pool.setJdbcUrl(environment.getProperty("url"));
			return pool;
		}

		@Bean
		SchedulerFactoryBean scheduler(ApplicationContext context, DataSource dataSource) {
			SpringBeanJobFactory jobs = new SpringBeanJobFactory();
			jobs.setApplicationContext(context);
			Properties properties = new Properties();
			properties.setProperty("org.quartz.jobStore.driverDelegateClass",
					"org.quartz.impl.jdbcjobstore.PostgreSQLDelegate");
			SchedulerFactoryBean scheduler = new SchedulerFactoryBean();
			scheduler.setJobFactory(jobs);
			scheduler.setDataSource(dataSource);
			scheduler.setQuartzProperties(properties);
			scheduler.setAutoStartup(false);
			return scheduler;
		}

	}

}
