package io.github.backpressure.autoconfigure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Queues;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.AbstractApplicationContextRunner;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.io.ByteArrayResource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Runs application contexts, and checks after each test that every submission to their
 * queues has exactly one outcome.
 */
public final class TestApplication implements AfterEachCallback {

	private final List<Queues> registries = new CopyOnWriteArrayList<>();

	private final Semaphore held = new Semaphore(0);

	private final CountDownLatch release = new CountDownLatch(1);

	/** Returns a runner with the given properties, each under {@code backpressure}. */
	public ApplicationContextRunner with(String... properties) {
		return configure(new ApplicationContextRunner(), properties);
	}

	public <R extends AbstractApplicationContextRunner<R, ?, ?>> R configure(R runner, String... properties) {
		return runner
			.withConfiguration(AutoConfigurations.of(BackpressureAutoConfiguration.class,
					BackpressureActuatorAutoConfiguration.class, BackpressureUpstreamAutoConfiguration.class,
					BackpressureCheckpointAutoConfiguration.class, TaskExecutionAutoConfiguration.class))
			.withPropertyValues(Arrays.stream(properties).map("backpressure."::concat).toArray(String[]::new))
			.withInitializer(this::observe);
	}

	private void observe(ConfigurableApplicationContext context) {
		context.addApplicationListener((event) -> {
			if (event instanceof ContextRefreshedEvent) {
				context.getBeanProvider(Queues.class).ifAvailable(this.registries::add);
			}
			if (event instanceof ContextClosedEvent) {
				release();
			}
		});
	}

	/** Returns a runner with the given {@code application.yml}. */
	public ApplicationContextRunner withYaml(String yaml) {
		return with().withInitializer((context) -> {
			try {
				new YamlPropertySourceLoader()
					.load("application.yml", new ByteArrayResource(yaml.getBytes(StandardCharsets.UTF_8)))
					.forEach(context.getEnvironment().getPropertySources()::addLast);
			}
			catch (IOException ex) {
				throw new UncheckedIOException(ex);
			}
		});
	}

	/** As a task's body, keeps its thread until {@link #release()} or the close. */
	public String hold() throws InterruptedException {
		this.held.release();
		this.release.await();
		return "released";
	}

	public void awaitHeld(int tasks) throws InterruptedException {
		assertThat(this.held.tryAcquire(tasks, 30, TimeUnit.SECONDS)).as("%d tasks are held", tasks).isTrue();
	}

	public void release() {
		this.release.countDown();
	}

	public static ManagedQueue queue(ApplicationContext context, String name) {
		return context.getBean(Queues.class).find(name).orElseThrow();
	}

	/** Returns what the user reads when the context has failed to start. */
	public static String failure(AssertableApplicationContext context) {
		assertThat(context).hasFailed();
		FailureAnalysis analysis = new BackpressureFailureAnalyzer().analyze(context.getStartupFailure());
		if (analysis == null) {
			throw new AssertionError("The failure has no analysis", context.getStartupFailure());
		}
		return analysis.getDescription() + "\n" + analysis.getAction();
	}

	@Override
	public void afterEach(ExtensionContext context) {
		release();
		for (Queues queues : this.registries) {
			queues.all().forEach((queue) -> await().pollDelay(Duration.ZERO).untilAsserted(() -> {
				QueueSnapshot snapshot = queue.snapshot();
				assertThat(snapshot.queued() + snapshot.running()).as("work left in %s", snapshot).isZero();
				assertThat(snapshot.outcomes().values().stream().mapToLong(Long::longValue).sum())
					.as("outcomes of %s", snapshot)
					.isEqualTo(snapshot.submitted());
			}));
		}
	}

}
