package io.github.backpressure.autoconfigure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.metrics.DataSourcePoolMetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

import io.github.backpressure.Hold;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Queues;
import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategy;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.constraint.TrackedTask;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Permit;
import io.github.backpressure.resource.ResourceMonitor;
import io.github.backpressure.resource.ResourceSampler;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class PlugInTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private ApplicationContextRunner gated(String... properties) {
		return this.app.with(properties)
			.withPropertyValues("backpressure.executors.work.min-concurrency=0",
					"backpressure.executors.work.thresholds.cpu=none",
					"backpressure.executors.work.shutdown.mode=cancel")
			.withBean(Jobs.class);
	}

	private static Future<String> submitAndSeeHeldBy(String resource, ApplicationContext context) throws Exception {
		Future<String> future = context.getBean(Jobs.class).future(() -> "ran");
		await().untilAsserted(() -> assertThat(queue(context, "work").snapshot().heldBy()).isNotNull()
			.extracting(Hold::resource)
			.isEqualTo(resource));
		assertThat(future).isNotDone();
		return future;
	}

	@Test
	void plugInsMayThemselvesUseExecutorsWhileTheyAreCreated() {
		gated("executors.work.strategy=everything", "executors.work.thresholds.db=0.9")
			.withBean("everything", Everything.class)
			.run((context) -> {
				Everything plugIn = context.getBean(Everything.class);
				assertThat(context.getBean(Queues.class).resources()).containsEntry("db", 0.25);
				Future<String> future = submitAndSeeHeldBy("mood", context);
				plugIn.open = true;
				assertThat(future.get()).isEqualTo("ran");
				assertThat(plugIn.predicted).containsExactly(Jobs.class.getName() + "#future");
				assertThat(plugIn.tracked).containsExactly("work");
			});
	}

	@Test
	void factoryBeanMakesAStrategyForEachQueue() {
		gated("executors.work.strategy=byName")
			.withBean("byName", ConstraintStrategyFactory.class,
					() -> (queue) -> (head, conditions) -> new Objection(queue.queueName(), "name", 1, 1))
			.run((context) -> submitAndSeeHeldBy("work", context));
	}

	@Test
	void partOfAStrategyBeanThatHangsIsSkippedAndTheOthersStillHoldWork() {
		CompletableFuture<Void> caught = new CompletableFuture<>();
		CompletableFuture<Void> released = new CompletableFuture<>();
		ConstraintStrategy hanging = (head, conditions) -> {
			caught.complete(null);
			released.join();
			return null;
		};
		gated()
			.withBean("both", ConstraintStrategyFactory.class,
					() -> ConstraintStrategies.allOf(ConstraintStrategies.predictive(), (queue) -> hanging))
			.withBean(ResourceMonitor.class, () -> () -> Map.of("db", caught.isDone() ? 1.0 : 0.0))
			.run((context) -> {
				ResourceSampler sampler = context.getBean(ResourceSampler.class);
				LateBeans lateBeans = new LateBeans();
				PlugIns plugIns = new PlugIns(context.getSourceApplicationContext(), lateBeans);
				Gate gate = plugIns.admission(sampler)
					.gate("probe",
							QueueSettings.resourceConstraining()
								.minConcurrency(0)
								.noThreshold("cpu")
								.threshold("db", 0.1)
								.build(),
							"both", plugIns.strategies().get("both"));
				lateBeans.connect();
				TaskProfile task = TaskProfile.ofType(Jobs.class);
				CompletableFuture<Permit> first = CompletableFuture.supplyAsync(() -> gate.tryAcquire(task));
				try {
					caught.get();
					await().until(() -> sampler.readings().smoothed("db") > 0.1);
					assertThat(gate.tryAcquire(task)).isNull();
					assertThat(gate.hold().resource()).isEqualTo("db");
				}
				finally {
					released.complete(null);
					Optional.ofNullable(first.get()).ifPresent(gate::abandon);
				}
			});
	}

	@Test
	void observeOnlyReportsAndHoldsNothing() {
		gated("executors.work.observe-only=true", "executors.work.thresholds.db=0.5")
			.withBean(ResourceMonitor.class, () -> () -> Map.of("db", 1.0))
			.run((context) -> {
				assertThat(context.getBean(Jobs.class).future(() -> "ran").get()).isEqualTo("ran");
				assertThat(queue(context, "work").snapshot().admission().wouldHaveHeld()).isOne();
			});
	}

	@Test
	void loadInAFileHoldsWork(@TempDir Path directory) throws IOException {
		Path file = Files.writeString(directory.resolve("load.properties"), "db = 95%");
		gated("monitors.files[0]=" + file, "executors.work.thresholds.db=0.9")
			.run((context) -> submitAndSeeHeldBy("db", context));
	}

	@Test
	void thresholdThatAMissingFileMayYetReportOnlyWarns(@TempDir Path directory, CapturedOutput output) {
		gated("monitors.files=" + directory.resolve("load.csv"), "executors.work.thresholds.db=0.9").run((context) -> {
			assertThat(context.getBean(Jobs.class).future(() -> "ran").get()).isEqualTo("ran");
			assertThat(output.getAll()).contains("thresholds.db", "Starting anyway");
		});
	}

	@Test
	void fullHikariPoolHoldsWorkUntilConnectionsReturn() {
		gated("monitors.meters.db.gauge=hikaricp.connections.active",
				"monitors.meters.db.divided-by=hikaricp.connections.max", "monitors.meters.db.tags.pool=main",
				"executors.work.thresholds.db=90%")
			.withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class, MetricsAutoConfiguration.class,
					SimpleMetricsExportAutoConfiguration.class, DataSourcePoolMetricsAutoConfiguration.class))
			.withPropertyValues("spring.datasource.hikari.pool-name=main",
					"spring.datasource.hikari.maximum-pool-size=2")
			.run((context) -> {
				DataSource pool = context.getBean(HikariDataSource.class);
				Connection first = pool.getConnection();
				Connection second = pool.getConnection();
				await().until(() -> context.getBean(ResourceSampler.class).readings().smoothed("db") > 0.95);
				Future<String> future = submitAndSeeHeldBy("db", context);
				first.close();
				second.close();
				assertThat(future.get()).isEqualTo("ran");
			});
	}

	@Test
	void fullestOfSeveralMatchingGaugesCounts() {
		SimpleMeterRegistry registry = new SimpleMeterRegistry();
		Map.of("small", List.of(3, 4), "large", List.of(10, 100)).forEach((pool, values) -> {
			Gauge.builder("used", () -> values.get(0)).tag("pool", pool).register(registry);
			Gauge.builder("max", () -> values.get(1)).tag("pool", pool).register(registry);
		});
		gated("monitors.meters.db.gauge=used", "monitors.meters.db.divided-by=max", "monitors.meters.late.gauge=absent")
			.withBean(MeterRegistry.class, () -> registry)
			.run((context) -> assertThat(context.getBean(Queues.class).resources()).containsEntry("db", 0.75)
				.containsEntry("late", Double.NaN));
	}

	static class Everything implements ResourceMonitor, ConstraintStrategy, LoadPredictor, TaskTracker {

		final Set<String> predicted = ConcurrentHashMap.newKeySet();

		final Set<String> tracked = ConcurrentHashMap.newKeySet();

		private final TaskTracker tracker = TaskTracker.create();

		volatile boolean open;

		Everything(Jobs jobs, @Qualifier("work") ExecutorService executor, Queues queues) throws Exception {
			assertThat(jobs.completable(() -> executor.isShutdown() || queues.all().isEmpty()).get()).isFalse();
		}

		@Override
		public Map<String, Double> loads() {
			return Map.of("db", 0.25);
		}

		@Override
		public Objection judge(TrackedTask head, Conditions conditions) {
			return this.open ? null : new Objection("mood", "mood", 1, 1);
		}

		@Override
		public Load predict(TaskProfile task, Load learned) {
			this.predicted.add(task.kind());
			return learned;
		}

		@Override
		public void add(TrackedTask task) {
			this.tracked.add(task.queueName());
			this.tracker.add(task);
		}

		@Override
		public void remove(TrackedTask task) {
			this.tracker.remove(task);
		}

		@Override
		public List<TrackedTask> running() {
			return this.tracker.running();
		}

	}

}
