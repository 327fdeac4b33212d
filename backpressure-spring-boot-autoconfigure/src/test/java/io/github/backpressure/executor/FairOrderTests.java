package io.github.backpressure.executor;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.Keyed;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

class FairOrderTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private final List<String> started = new CopyOnWriteArrayList<>();

	private static QueueSettings.Builder fair() {
		return QueueSettings.elastic().order(QueueOrder.FAIR).maxConcurrency(1);
	}

	private BackpressureExecutor paused(QueueSettings.Builder settings) {
		BackpressureExecutor executor = this.executors.create(settings, this.machine);
		executor.queue().pause();
		return executor;
	}

	/** The first letter of the name is the key. */
	private CompletableFuture<?> submit(BackpressureExecutor executor, String name) {
		return executor.submit(() -> this.started.add(name),
				new TaskProfile("job", 0, null).withKey(name.substring(0, 1)));
	}

	@Test
	void keysTakeTurnsAndACancelledTaskCostsNoTurn() {
		BackpressureExecutor executor = paused(fair());
		submit(executor, "a0").cancel(false);
		List.of("a1", "a2", "a3", "b1", "b2").forEach((name) -> submit(executor, name));
		executor.execute(new Job("c", this.started));
		executor.execute(() -> this.started.add("no key"));
		executor.close();
		assertThat(this.started).containsExactly("a1", "b1", "c", "no key", "a2", "b2", "a3");
	}

	@ParameterizedTest
	@EnumSource(names = { "REJECT", "BLOCK", "DROP_NEWEST", "DROP_OLDEST" })
	void theFloodingKeyIsTurnedAwayWhileOthersStillHaveRoom(Overflow overflow) {
		BackpressureExecutor executor = paused(
				fair().capacity(100).overflow(overflow).blockTimeout(Duration.ofMillis(1)));
		List<Future<?>> accepted = new ArrayList<>();
		IntStream.range(0, 80).forEach((i) -> accepted.add(submit(executor, "a" + i)));
		assertThat(reasonOf(() -> submit(executor, "a80").get(30, TimeUnit.SECONDS)))
			.isEqualTo(overflow.label().startsWith("drop") ? RefusalReason.DROPPED : RefusalReason.OVER_SHARE);
		IntStream.range(0, 10).forEach((i) -> accepted.add(submit(executor, "b" + i)));
		assertThat(accepted).noneMatch(Future::isDone);
	}

	@Test
	void aBlockedKeyGoesOnOnceItsShareHasRoomAndHoldsUpNoOtherKey() throws Exception {
		BackpressureExecutor executor = paused(
				fair().capacity(10).overflow(Overflow.BLOCK).blockTimeout(Duration.ofMinutes(1)));
		IntStream.range(0, 8).forEach((i) -> submit(executor, "a" + i));
		CompletableFuture<?> blocked = CompletableFuture.runAsync(() -> submit(executor, "a8").join());
		eventually(() -> assertThat(executor.queue().snapshot().blockedNow()).isOne());
		submit(executor, "b0");
		executor.queue().resume();
		blocked.get(30, TimeUnit.SECONDS);
		assertThat(this.started).hasSize(10).startsWith("a0", "b0").endsWith("a8");
	}

	@Test
	void ageAndExpiryGoByArrivalAndGiveTheKeyItsRoomBack() {
		BackpressureExecutor executor = paused(fair().capacity(10).deadline(Duration.ofSeconds(10)));
		IntStream.range(0, 8).forEach((i) -> submit(executor, "a" + i));
		this.machine.advance(Duration.ofSeconds(6));
		submit(executor, "b0");
		assertThat(executor.queue().snapshot().oldestAge()).isEqualTo(Duration.ofSeconds(6));
		this.machine.advance(Duration.ofSeconds(5));
		eventually(() -> assertThat(executor.queue().snapshot().count(Outcome.EXPIRED)).isEqualTo(8));
		assertThat(executor.queue().snapshot().oldestAge()).isEqualTo(Duration.ofSeconds(5));
		IntStream.range(0, 7).forEach((i) -> submit(executor, "a" + i));
	}

	@Test
	void aKeyWithoutWorkIsForgotten() throws Exception {
		BackpressureExecutor executor = this.executors.create(fair());
		WeakReference<String> key = new WeakReference<>(runWithNewKey(executor));
		eventually(() -> {
			System.gc();
			assertThat(key.get()).isNull();
		});
	}

	private static String runWithNewKey(BackpressureExecutor executor) throws Exception {
		String key = "tenant" + executor.hashCode();
		return executor.submit(() -> key, new TaskProfile("job", 0, null).withKey(key)).get();
	}

	record Job(String key, List<String> started) implements Runnable, Keyed {

		@Override
		public void run() {
			this.started.add(this.key);
		}

	}

}
