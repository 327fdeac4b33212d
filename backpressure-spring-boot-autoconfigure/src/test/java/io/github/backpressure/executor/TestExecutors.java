package io.github.backpressure.executor;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueType;
import io.github.backpressure.Refusal;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.resource.ResourceSampler;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/** Makes executors for a test, and checks afterwards that their books balance. */
public final class TestExecutors implements AfterEachCallback {

	private final List<BackpressureExecutor> executors = new ArrayList<>();

	private final CountDownLatch release = new CountDownLatch(1);

	public BackpressureExecutor create(QueueSettings.Builder settings) {
		return create(settings, (builder) -> {
		});
	}

	public BackpressureExecutor create(QueueSettings.Builder settings, Consumer<BackpressureExecutor.Builder> more) {
		BackpressureExecutor.Builder builder = BackpressureExecutor.builder("test" + this.executors.size())
			.settings(settings.build());
		more.accept(builder);
		BackpressureExecutor executor = builder.build();
		this.executors.add(executor);
		return executor;
	}

	/** Makes an executor that goes by a machine's clock. */
	public BackpressureExecutor create(QueueSettings.Builder settings, StoppedMachine machine) {
		Admission admission = Admission.builder(ResourceSampler.builder().machine(machine).build()).build();
		return create(settings, (builder) -> builder.admission(admission));
	}

	public static QueueSettings.Builder settingsOf(QueueType type) {
		return (type == QueueType.ELASTIC) ? QueueSettings.elastic() : QueueSettings.resourceConstraining();
	}

	/** Submits a task that waits for {@link #release()}, and waits until it runs. */
	public Future<?> hold(BackpressureExecutor executor) throws InterruptedException {
		CountDownLatch started = new CountDownLatch(1);
		Future<?> future = executor.submit(() -> {
			started.countDown();
			return awaitRelease();
		});
		assertThat(started.await(30, TimeUnit.SECONDS)).as("the held task has started").isTrue();
		return future;
	}

	public boolean awaitRelease() throws InterruptedException {
		return this.release.await(60, TimeUnit.SECONDS);
	}

	public void release() {
		this.release.countDown();
	}

	public static void eventually(ThrowingRunnable assertion) {
		Awaitility.await()
			.pollInSameThread()
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(2))
			.atMost(Duration.ofSeconds(30))
			.untilAsserted(assertion);
	}

	/**
	 * Returns the reason for which a call, or the future that it waits for, is refused.
	 */
	public static RefusalReason reasonOf(ThrowingRunnable call) {
		Throwable thrown = catchThrowable(call::run);
		assertThat(thrown).as("the refusal").isNotNull();
		return Refusal.find(thrown).orElseThrow(() -> new AssertionError("Not a refusal", thrown)).getReason();
	}

	public static void assertBalanced(QueueSnapshot snapshot) {
		long ended = snapshot.outcomes().values().stream().mapToLong(Long::longValue).sum();
		assertThat(ended + snapshot.queued() + snapshot.running()).as("outcomes + queued + running of %s", snapshot)
			.isEqualTo(snapshot.submitted());
	}

	@Override
	public void afterEach(ExtensionContext context) {
		release();
		this.executors.forEach(BackpressureExecutor::close);
		for (BackpressureExecutor executor : this.executors) {
			eventually(() -> {
				QueueSnapshot snapshot = executor.queue().snapshot();
				assertBalanced(snapshot);
				assertThat(snapshot.queued() + snapshot.running()).as("work left").isZero();
				assertThat(snapshot.threads()).as("threads left").isZero();
			});
		}
	}

}
