package io.github.backpressure.forked;

import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.Queues;
import io.github.backpressure.async.Queued;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.TriggerBuilder;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;
import org.springframework.scheduling.quartz.SpringBeanJobFactory;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Forty of the application's threads each build a report of a fifth of the heap. Every
 * source of them has an executor of its own, which has learned nothing yet.
 */
class QueuedReportTests {

	private static final int THREADS = 40;

	@TempDir
	Path directory;

	@Test
	void aControllerAListenerAndAJobLoseNoReport() throws Exception {
		try (ForkedJvm jvm = new ForkedJvm(this.directory, Service.class, "--broker.directory=" + this.directory)) {
			jvm.awaitSuccess();
		}
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void virtualThreadsLoseNoReport() throws Exception {
		try (ForkedJvm jvm = new ForkedJvm(this.directory, VirtualThreads.class)) {
			jvm.awaitSuccess();
		}
	}

	/** Holds all that it has built while it waits for a service, as for an upload. */
	static int buildReport() {
		List<byte[]> pages = new ArrayList<>();
		for (long size = 0; size < Runtime.getRuntime().maxMemory() / 5; size += 8192) {
			pages.add(new byte[8192]);
		}
		LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
		return pages.size();
	}

	private static void loseNoReport(ApplicationContext context, String executor, ThrowingConsumer<Integer> request) {
		ManagedQueue queue = context.getBean(Queues.class).find(executor).orElseThrow();
		queue.pause();
		IntStream.range(0, THREADS).boxed().forEach(request);
		await().atMost(Duration.ofSeconds(30)).until(() -> queue.snapshot().queued() == THREADS);
		queue.resume();
		await().atMost(Duration.ofSeconds(60))
			.untilAsserted(() -> assertThat(queue.snapshot().count(Outcome.COMPLETED)).as(executor).isEqualTo(THREADS));
		assertThat(queue.snapshot().submitted()).isEqualTo(THREADS);
	}

	private static String[] executors(String... names) {
		return Stream.of(names)
			.map("backpressure.executors.%s.type=resource-constraining"::formatted)
			.toArray(String[]::new);
	}

	@ImportAutoConfiguration({ DispatcherServletAutoConfiguration.class, WebMvcAutoConfiguration.class })
	static class Service {

		public static void main(String[] arguments) {
			ApplicationContext context = ForkedJvm
				.application(Service.class, EmbeddedBroker.class, ReportController.class, ReportListener.class)
				.web(WebApplicationType.SERVLET)
				.properties(executors("exports", "messages", "jobs"))
				.run(arguments);
			HttpClient client = HttpClient.newHttpClient();
			String reports = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port")
					+ "/reports/";
			List<CompletableFuture<HttpResponse<Void>>> responses = new ArrayList<>();
			loseNoReport(context, "exports",
					(id) -> responses.add(client.sendAsync(HttpRequest.newBuilder(URI.create(reports + id)).build(),
							HttpResponse.BodyHandlers.discarding())));
			assertThat(responses).map((response) -> response.join().statusCode()).containsOnly(200);
			loseNoReport(context, "messages", (id) -> context.getBean(JmsTemplate.class).convertAndSend("reports", id));
			loseNoReport(context, "jobs", (id) -> context.getBean(Scheduler.class)
				.scheduleJob(JobBuilder.newJob(ReportJob.class).build(), TriggerBuilder.newTrigger().build()));
			System.exit(0);
		}

		@Bean
		TomcatServletWebServerFactory tomcat() {
			TomcatServletWebServerFactory tomcat = new TomcatServletWebServerFactory(0);
			tomcat.setAddress(InetAddress.getLoopbackAddress());
			return tomcat;
		}

		@Bean
		SchedulerFactoryBean scheduler(ApplicationContext context) {
			SpringBeanJobFactory jobs = new SpringBeanJobFactory();
			jobs.setApplicationContext(context);
			Properties properties = new Properties();
			properties.setProperty("org.quartz.threadPool.threadCount", String.valueOf(THREADS));
			SchedulerFactoryBean scheduler = new SchedulerFactoryBean();
			scheduler.setJobFactory(jobs);
			scheduler.setQuartzProperties(properties);
			return scheduler;
		}

	}

	@RestController
	static class ReportController {

		@Queued("exports")
		@GetMapping("/reports/{id}")
		public String report(@PathVariable long id) {
			return render(id);
		}

		private String render(long id) {
			return "Report %d has %d pages".formatted(id, buildReport());
		}

	}

	static class ReportListener {

		@Queued("messages")
		@JmsListener(destination = "reports", concurrency = THREADS + "-" + THREADS)
		public void report(int id) {
			buildReport();
		}

	}

	public static class ReportJob implements Job {

		@Override
		@Queued("jobs")
		public void execute(JobExecutionContext context) {
			buildReport();
		}

	}

	static class VirtualThreads {

		public static void main(String[] arguments) {
			ApplicationContext context = ForkedJvm.application(ReportController.class)
				.properties(executors("exports"))
				.run(arguments);
			Executor threads = new VirtualThreadTaskExecutor();
			loseNoReport(context, "exports",
					(id) -> threads.execute(() -> context.getBean(ReportController.class).report(id)));
			System.exit(0);
		}

	}

}
