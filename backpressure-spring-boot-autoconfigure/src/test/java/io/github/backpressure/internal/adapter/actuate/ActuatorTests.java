package io.github.backpressure.internal.adapter.actuate;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.assertj.AssertableWebApplicationContext;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.server.servlet.context.AnnotationConfigServletWebServerApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskRejectedException;

import io.github.backpressure.autoconfigure.Jobs;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.resource.ResourceMonitor;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class ActuatorTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@Test
	void overloadShowsOverHttpAndFailsNoProbe() {
		this.app
			.configure(new WebApplicationContextRunner(AnnotationConfigServletWebServerApplicationContext::new),
					"executors.work.capacity=2", "executors.work.min-concurrency=0", "executors.work.thresholds.db=90%",
					"executors.work.shutdown.mode=cancel", "executors.[mail.bulk]=")
			.withUserConfiguration(Everything.class)
			.withPropertyValues("server.port=0", "server.address=127.0.0.1",
					"management.endpoints.web.exposure.include=health,queues,prometheus",
					"management.endpoint.health.show-details=always", "management.endpoint.health.probes.enabled=true")
			.withBean(ResourceMonitor.class, () -> () -> Map.of("db", 1.0, "broken", Double.NaN))
			.withBean(Jobs.class)
			.run((context) -> {
				AvailabilityChangeEvent.publish(context, LivenessState.CORRECT);
				AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
				assertThat(json(context, "health").read("components.backpressure.status", String.class))
					.isEqualTo("UP");
				Jobs jobs = context.getBean(Jobs.class);
				jobs.fire(this.app::hold);
				jobs.fire(this.app::hold);
				assertThatThrownBy(() -> jobs.fire(this.app::hold)).isInstanceOf(TaskRejectedException.class);
				await().untilAsserted(() -> assertThat(queue(context, "work").snapshot())
					.matches((snapshot) -> snapshot.heldBy() != null, "is held"));
				assertEndpoint(context);
				assertHealth(context);
				assertThat(get(context, "prometheus").body()).contains("backpressure_queued{queue=\"work\"} 2.0",
						"backpressure_outcomes_total{outcome=\"rejected\",queue=\"work\"} 1.0",
						"backpressure_refusals_total{queue=\"work\",reason=\"full\"} 1.0",
						"backpressure_held_by{queue=\"work\",resource=\"db\"} 1.0",
						"backpressure_pressure{queue=\"work\"} 1.0", "backpressure_resource_load{resource=\"db\"} 1.0",
						"backpressure_blocked_time_seconds_total{", "backpressure_oldest_age_seconds{",
						"backpressure_wait_seconds_count{queue=\"mail.bulk\"} 0");
			});
	}

	private static void assertEndpoint(AssertableWebApplicationContext context) throws Exception {
		DocumentContext all = json(context, "queues");
		assertThat(all.<Map<String, Object>>read("resources")).containsEntry("db", 1.0).containsKey("heap");
		assertThat(all.<List<String>>read("unavailableResources")).contains("broken");
		assertThat(all.<Map<String, Object>>read("queues.work")).contains(entry("type", "resource-constraining"),
				entry("state", "running"), entry("capacity", 2), entry("queued", 2), entry("running", 0),
				entry("peakQueued", 2), entry("submitted", 3), entry("blocked", 0));
		assertThat(all.<Map<String, Object>>read("queues.work.heldBy")).contains(entry("resource", "db"),
				entry("threshold", 0.9));
		assertThat(Instant.parse(all.read("queues.work.heldBy.since"))).isBefore(Instant.now());
		assertThat(all.<Map<String, Object>>read("queues.work.outcomes")).containsEntry("rejected", 1)
			.containsOnlyKeys("completed", "failed", "rejected", "dropped", "expired", "cancelled", "coalesced",
					"duplicate", "stale", "aborted", "timed-out");
		assertThat(json(context, "queues/mail.bulk").read("type", String.class)).isEqualTo("elastic");
		assertThat(get(context, "queues/unknown").statusCode()).isEqualTo(404);
	}

	private static void assertHealth(AssertableWebApplicationContext context) throws Exception {
		for (String probe : List.of("health", "health/liveness", "health/readiness")) {
			assertThat(json(context, probe).read("status", String.class)).isEqualTo("UP");
		}
		DocumentContext component = json(context, "health/backpressure");
		assertThat(component.read("status", String.class)).isEqualTo("BACKPRESSURE");
		assertThat(component.read("details.work.reason", String.class))
			.isEqualTo("near capacity, refusing work, held by db");
	}

	private static DocumentContext json(AssertableWebApplicationContext context, String path) throws Exception {
		HttpResponse<String> response = get(context, path);
		assertThat(response.statusCode()).as(path).isEqualTo(200);
		return JsonPath.parse(response.body());
	}

	private static HttpResponse<String> get(AssertableWebApplicationContext context, String path) throws Exception {
		int port = context.getSourceApplicationContext(AnnotationConfigServletWebServerApplicationContext.class)
			.getWebServer()
			.getPort();
		return HttpClient.newHttpClient()
			.send(HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path)).build(),
					HttpResponse.BodyHandlers.ofString());
	}

	@Test
	void aPrimaryRegistryInsideACompositeHearsOfEachTaskOnce() {
		SimpleMeterRegistry simple = new SimpleMeterRegistry();
		this.app.with("executors.work=")
			.withConfiguration(AutoConfigurations.of(MetricsAutoConfiguration.class))
			.withBean("simple", MeterRegistry.class, () -> simple, (definition) -> definition.setPrimary(true))
			.withBean(CompositeMeterRegistry.class, () -> new CompositeMeterRegistry().add(simple))
			.run((context) -> {
				context.getBean("work", ExecutorService.class).submit(() -> "done").get();
				assertThat(simple.get("backpressure.run").timer().count()).isOne();
			});
	}

	@Test
	void metersShowEachKindsPeakAndUnguardedWaiting() {
		this.app.with("executors.work.type=resource-constraining")
			.withConfiguration(
					AutoConfigurations.of(MetricsAutoConfiguration.class, SimpleMetricsExportAutoConfiguration.class))
			.withBean(Jobs.class)
			.run((context) -> {
				MeterRegistry registry = context.getBean(MeterRegistry.class);
				assertThat(registry.get("backpressure.paused").gauge().value()).isZero();
				assertThat(registry.get("backpressure.paused.time").functionCounter().count()).isZero();
				context.getBean(Jobs.class).fire(() -> new byte[1 << 20]);
				await().ignoreExceptions()
					.untilAsserted(() -> assertThat(registry.get("backpressure.kind.peak").gauge().value())
						.isGreaterThan(1 << 20));
				assertThat(registry.get("backpressure.kind.peak").gauge().getId().getTag("kind")).contains("fire");
				await().ignoreExceptions()
					.untilAsserted(() -> assertThat(registry.get("backpressure.kind.unguarded").gauge().value())
						.isBetween(0.0, 1.0));
			});
	}

	@Test
	void withLazyInitialisationMetersExistAtZeroAndBothTimesAreRecorded() {
		this.app.with("executors.work=")
			.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
			.withConfiguration(
					AutoConfigurations.of(MetricsAutoConfiguration.class, SimpleMetricsExportAutoConfiguration.class))
			.withBean(Jobs.class)
			.run((context) -> {
				assertThat(context.getBeanFactory().containsSingleton("simpleMeterRegistry")).isTrue();
				MeterRegistry registry = context.getBean(MeterRegistry.class);
				Timer wait = registry.get("backpressure.wait").tag("queue", "work").timer();
				Timer run = registry.get("backpressure.run").tag("queue", "work").timer();
				FunctionCounter completed = registry.get("backpressure.outcomes")
					.tag("outcome", "completed")
					.functionCounter();
				assertThat(completed.count()).isZero();
				assertThat(wait.count()).isZero();
				queue(context, "work").pause();
				context.getBean(Jobs.class).fire(() -> {
					Thread.sleep(100);
					return null;
				});
				await().until(() -> queue(context, "work").snapshot().oldestAge().toMillis() >= 200);
				queue(context, "work").resume();
				System.gc();
				await().until(() -> run.count() == 1 && completed.count() == 1);
				assertThat(wait.totalTime(TimeUnit.MILLISECONDS)).isGreaterThanOrEqualTo(200);
				assertThat(run.totalTime(TimeUnit.MILLISECONDS)).isGreaterThanOrEqualTo(100);
			});
	}

	@ParameterizedTest
	@ValueSource(strings = { "health", "queues" })
	void hintsAtExposureOnlyWhenTheEndpointIsHidden(String exposed, CapturedOutput output) {
		this.app.configure(new WebApplicationContextRunner(), "executors.work=")
			.withPropertyValues("management.endpoints.web.exposure.include=" + exposed)
			.run((context) -> assertThat(output.getAll().contains("/actuator/queues is not exposed"))
				.isEqualTo(exposed.equals("health")));
	}

	@Test
	void healthComponentCanBeSwitchedOff() {
		this.app.with("executors.work=")
			.withPropertyValues("management.health.backpressure.enabled=false")
			.run((context) -> assertThat(context).doesNotHaveBean("backpressureHealthIndicator"));
	}

	@Test
	void executorsWorkWithoutActuatorAndMicrometer() {
		this.app.with("executors.work=")
			.withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate",
					"org.springframework.boot.health", "io.micrometer.core"))
			.withBean(Jobs.class)
			.run((context) -> {
				assertThat(context).doesNotHaveBean("backpressureHealthIndicator")
					.doesNotHaveBean("backpressureMetrics");
				assertThat(context.getBean(Jobs.class).future(() -> "ran").get()).isEqualTo("ran");
			});
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class Everything {

	}

}
