package io.github.backpressure.executor;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

/** A kind that its own limit holds, and the kinds behind it. */
class PassOverTests {

	private static final TaskProfile HUNG = new TaskProfile("hung", 0, null);

	private static final TaskProfile OTHER = new TaskProfile("other", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private final List<Object> started = new CopyOnWriteArrayList<>();

	private final Semaphore answers = new Semaphore(0);

	/** Returns an executor in which the first tasks of a kind have filled its window. */
	private BackpressureExecutor withFullWindow(QueueSettings.Builder settings) {
		BackpressureExecutor executor = this.executors.create(settings, (builder) -> builder.admission(admission()));
		while (true) {
			int before = executor.queue().snapshot().running();
			Future<?> task = executor.submit(this::awaitAnswer, HUNG);
			eventually(() -> assertThat(executor.queue().snapshot())
				.matches((now) -> now.running() > before || now.heldBy() != null));
			if (executor.queue().snapshot().heldBy() != null) {
				task.cancel(false);
				return executor;
			}
		}
	}

	private Admission admission() {
		return Admission.builder(ResourceSampler.builder().machine(this.machine).build()).build();
	}

	private static QueueSettings.Builder gated() {
		return QueueSettings.resourceConstraining().noThreshold("cpu").noThreshold("heap");
	}

	private boolean awaitAnswer() throws InterruptedException {
		return this.answers.tryAcquire(60, TimeUnit.SECONDS);
	}

	private CompletableFuture<?> submitHung(BackpressureExecutor executor, Object name, int priority) {
		return executor.submit(() -> this.started.add(name) && awaitAnswer(), new TaskProfile("hung", priority, null));
	}

	private static void passWith(BackpressureExecutor executor, TaskProfile profile) throws Exception {
		assertThat(executor.submit(() -> "passed", profile).get(30, TimeUnit.SECONDS)).isEqualTo("passed");
	}

	private void answerOneByOne(int tasks) {
		for (int i = 1; i <= tasks; i++) {
			int expected = i;
			this.answers.release();
			eventually(() -> assertThat(this.started).hasSize(expected));
		}
	}

	@AfterEach
	void answerAll() {
		this.answers.release(1_000_000);
	}

	@Test
	void sixHundredKindsPassAHundredThousandHeldTasksWhichAnAbortStillFinds() throws Exception {
		BackpressureExecutor executor = withFullWindow(gated().capacity(200_000));
		for (int i = 0; i < 100_000; i++) {
			submitHung(executor, i, 0);
		}
		for (int i = 0; i < 600; i++) {
			passWith(executor, new TaskProfile("kind" + i, 0, null));
		}
		assertThat(this.started).isEmpty();
		assertThat(executor.queue().snapshot().heldBy().rule()).isEqualTo("window");
		assertThat(executor.shutdownNow()).hasSize(100_000);
	}

	@Test
	void aPassedKindGoesOnInItsOwnOrderWithoutTheCancelled() throws Exception {
		BackpressureExecutor executor = withFullWindow(gated().order(QueueOrder.PRIORITY));
		submitHung(executor, "first", 0);
		Future<?> cancelled = submitHung(executor, "cancelled", 9);
		passWith(executor, OTHER);
		submitHung(executor, "second", 0);
		submitHung(executor, "urgent", 5);
		cancelled.cancel(false);
		answerOneByOne(3);
		assertThat(this.started).containsExactly("urgent", "first", "second");
	}

	@Test
	void passedWorkAgesAndExpires() throws Exception {
		BackpressureExecutor executor = withFullWindow(gated().maxConcurrency(100).deadline(Duration.ofSeconds(10)));
		// The window grows as time passes, but cannot let so many start.
		for (int i = 0; i < 100; i++) {
			submitHung(executor, i, 0);
		}
		Future<?> passed = submitHung(executor, "passed", 0);
		passWith(executor, OTHER);
		this.machine.advance(Duration.ofSeconds(4));
		assertThat(executor.queue().snapshot().oldestAge()).isEqualTo(Duration.ofSeconds(4));
		this.machine.advance(Duration.ofSeconds(7));
		assertThat(reasonOf(() -> passed.get(30, TimeUnit.SECONDS))).isEqualTo(RefusalReason.EXPIRED);
	}

	@Test
	void dropOldestEvictsPassedWorkBeforeNewerWork() throws Exception {
		BackpressureExecutor executor = withFullWindow(gated().overflow(Overflow.DROP_OLDEST));
		int window = executor.queue().snapshot().running();
		Future<?> passed = submitHung(executor, "passed", 0);
		passWith(executor, OTHER);
		executor.queue().pause();
		executor.queue().reconfigure((settings) -> settings.capacity(window + 2).maxConcurrency(window + 2));
		this.machine.advance(Duration.ofSeconds(1));
		Future<?> newer = executor.submit(() -> 1, OTHER);
		executor.submit(() -> 2, OTHER);
		assertThat(reasonOf(() -> passed.get(30, TimeUnit.SECONDS))).isEqualTo(RefusalReason.DROPPED);
		assertThat(newer).isNotDone();
	}

	@Test
	void aHeadThatWaitsForAResourceIsNotPassed() {
		AtomicInteger refusals = new AtomicInteger();
		BackpressureExecutor executor = this.executors.create(
				gated().minConcurrency(0).shutdownMode(ShutdownMode.CANCEL),
				(builder) -> builder.strategy("test", (context) -> (head, conditions) -> {
					refusals.incrementAndGet();
					return head.profile().equals(HUNG) ? new Objection("cpu", "load", 1, 0.9) : null;
				}));
		executor.submit(() -> 1, HUNG);
		Future<?> behind = executor.submit(() -> 2, OTHER);
		eventually(() -> assertThat(refusals).hasValueGreaterThan(5));
		assertThat(behind).isNotDone();
	}

}
