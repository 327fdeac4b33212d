package io.github.backpressure.executor;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Objection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** What becomes of the threads of a past burst while the gate holds work. */
class IdleThreadTests {

	private static final int BURST = 20;

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final AtomicReference<Objection> objection = new AtomicReference<>();

	private final Semaphore judgements = new Semaphore(0);

	private BackpressureExecutor executor;

	@BeforeEach
	void runABurst() throws InterruptedException {
		this.executor = this.executors.create(QueueSettings.resourceConstraining().minConcurrency(0),
				(builder) -> builder.strategy("test", (context) -> (head, conditions) -> {
					this.judgements.release();
					return this.objection.get();
				}));
		for (int i = 0; i < BURST; i++) {
			this.executors.hold(this.executor);
		}
		this.executors.release();
		eventually(() -> assertThat(this.executor.queue().snapshot().count(Outcome.COMPLETED)).isEqualTo(BURST));
	}

	@Test
	void allButTheSearcherRetireWhileTheHeapHoldsWork() throws Exception {
		Future<Integer> held = submitHeldBy("heap");
		// Half of the time after which they would retire anyway.
		await().atMost(Duration.ofSeconds(15)).until(() -> threads() == 1);
		this.objection.set(null);
		assertThat(held.get()).isEqualTo(1);
	}

	@Test
	void theyStayWhileAnotherResourceHoldsWork() throws Exception {
		Future<Integer> held = submitHeldBy("cpu");
		this.judgements.drainPermits();
		this.judgements.acquire(40);
		assertThat(threads()).isGreaterThanOrEqualTo(BURST);
		this.objection.set(null);
		assertThat(held.get()).isEqualTo(1);
	}

	private Future<Integer> submitHeldBy(String resource) {
		this.objection.set(new Objection(resource, "test", 1, 0.8, Duration.ofMillis(5)));
		return this.executor.submit(() -> 1);
	}

	private int threads() {
		return this.executor.queue().snapshot().threads();
	}

}
