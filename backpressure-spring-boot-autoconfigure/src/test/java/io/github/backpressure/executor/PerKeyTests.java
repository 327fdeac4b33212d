package io.github.backpressure.executor;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.backpressure.Hold;
import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import io.github.backpressure.Rate;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static io.github.backpressure.executor.TestExecutors.settingsOf;
import static org.assertj.core.api.Assertions.assertThat;

class PerKeyTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private final List<String> started = new CopyOnWriteArrayList<>();

	static Stream<QueueSettings> everyTypeAndOrder() {
		return Stream.of(QueueType.values())
			.flatMap((type) -> Stream.of(QueueOrder.values()).map((order) -> settingsOf(type).order(order).build()));
	}

	private static TaskProfile key(String key) {
		return new TaskProfile("job", 0, null, key);
	}

	/** The first letter of the name is the key. */
	private CompletableFuture<?> submit(BackpressureExecutor executor, String name) {
		return executor.submit(() -> this.started.add(name), key(name.substring(0, 1)));
	}

	private void hold(BackpressureExecutor executor, String key, int tasks) {
		int running = executor.queue().snapshot().running();
		IntStream.range(0, tasks).forEach((i) -> executor.submit(this.executors::awaitRelease, key(key)));
		eventually(() -> assertThat(executor.queue().snapshot().running()).isEqualTo(running + tasks));
	}

	private static void awaitHold(BackpressureExecutor executor, String rule) {
		eventually(() -> assertThat(executor.queue().snapshot().heldBy()).isNotNull()
			.extracting(Hold::rule)
			.isEqualTo(rule));
	}

	@ParameterizedTest
	@MethodSource("everyTypeAndOrder")
	void aKeyAtItsLimitHoldsBackNoOtherWork(QueueSettings settings) throws Exception {
		BackpressureExecutor executor = this.executors
			.create(settings.toBuilder().minConcurrency(4).perKeyMaxConcurrency(2));
		hold(executor, "a", 2);
		Future<?> held = submit(executor, "a2");
		submit(executor, "b0").get(30, TimeUnit.SECONDS);
		executor.submit(() -> this.started.add("no key")).get(30, TimeUnit.SECONDS);
		executor.callQueued(() -> this.started.add("c0"), key("c"));
		awaitHold(executor, "per-key.max-concurrency");
		assertThat(executor.queue().usage().heldBy()).as("pressure on the other keys").isNull();
		assertThat(this.started).containsExactly("b0", "no key", "c0");

		this.executors.release();
		held.get(30, TimeUnit.SECONDS);
	}

	@ParameterizedTest
	@EnumSource
	void eachKeyHasItsOwnRateWhichOutlastsItsTasks(QueueOrder order) throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().order(order).perKeyRate(Rate.parse("1/m")), this.machine);
		submit(executor, "a0").get(30, TimeUnit.SECONDS);
		Future<?> second = submit(executor, "a1");
		Future<?> third = submit(executor, "a2");
		this.machine.advance(Duration.ofSeconds(59));
		submit(executor, "b0").get(30, TimeUnit.SECONDS);
		awaitHold(executor, "per-key.rate");
		assertThat(executor.queue().snapshot().oldestAge()).isEqualTo(Duration.ofSeconds(59));

		this.machine.advance(Duration.ofMinutes(10));
		second.get(30, TimeUnit.SECONDS);
		submit(executor, "c0").get(30, TimeUnit.SECONDS);
		assertThat(this.started).containsExactly("a0", "b0", "a1", "c0");

		executor.queue().reconfigure((settings) -> settings.perKeyRate(null));
		third.get(30, TimeUnit.SECONDS);
	}

	@Test
	void aHeldKeyKeepsItsPriorities() {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().order(QueueOrder.PRIORITY).perKeyMaxConcurrency(1));
		hold(executor, "a", 1);
		submit(executor, "a-low");
		awaitHold(executor, "per-key.max-concurrency");
		executor.submit(() -> this.started.add("a-high"), new TaskProfile("job", 1, null, "a"));

		this.executors.release();
		executor.close();
		assertThat(this.started).containsExactly("a-high", "a-low");
	}

	@Test
	void inFairOrderTheKeyWithTheFewestRunningGoesFirst() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().order(QueueOrder.FAIR).maxConcurrency(2));
		hold(executor, "a", 1);
		executor.queue().pause();
		executor.submit(this.executors::awaitRelease, key("a"));
		submit(executor, "b0");
		submit(executor, "b1");
		Future<?> last = submit(executor, "b2");

		executor.queue().resume();
		last.get(30, TimeUnit.SECONDS);
	}

	@ParameterizedTest
	@EnumSource
	void aHeldKeyCannotTakeTheWholeCapacity(QueueOrder order) throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().order(order).capacity(10).perKeyMaxConcurrency(1));
		hold(executor, "a", 1);
		IntStream.range(1, 8).forEach((i) -> submit(executor, "a" + i));

		assertThat(reasonOf(() -> submit(executor, "a8"))).isEqualTo(RefusalReason.OVER_SHARE);
		submit(executor, "b0").get(30, TimeUnit.SECONDS);
	}

	@ParameterizedTest
	@EnumSource
	void heldTasksExpireAreDroppedAndAreHandedBack(QueueOrder order) {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic()
			.order(order)
			.capacity(7)
			.overflow(Overflow.DROP_OLDEST)
			.deadline(Duration.ofSeconds(10))
			.perKeyMaxConcurrency(1), this.machine);
		Stream.of("a", "b", "c").forEach((key) -> hold(executor, key, 1));
		Future<?> dropped = submit(executor, "a1");
		Future<?> expired = submit(executor, "b1");
		awaitHold(executor, "per-key.max-concurrency");
		this.machine.advance(Duration.ofSeconds(6));
		submit(executor, "c1");
		executor.queue().pause();
		submit(executor, "d0");
		submit(executor, "e0");
		assertThat(reasonOf(() -> dropped.get(30, TimeUnit.SECONDS))).isEqualTo(RefusalReason.DROPPED);

		this.machine.advance(Duration.ofSeconds(5));
		assertThat(reasonOf(() -> expired.get(30, TimeUnit.SECONDS))).isEqualTo(RefusalReason.EXPIRED);
		assertThat(executor.shutdownNow()).hasSize(3);
	}

	@Test
	void aLimitCanBeSetAndRaisedAtRunTime() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic());
		executor.queue().reconfigure((settings) -> settings.perKeyMaxConcurrency(1));
		hold(executor, "a", 1);
		Future<?> held = submit(executor, "a1");
		awaitHold(executor, "per-key.max-concurrency");

		executor.queue().reconfigure((settings) -> settings.perKeyMaxConcurrency(2));
		held.get(30, TimeUnit.SECONDS);
	}

	@Test
	void aTaskLendsItsPlaceToAnAwaitedChildOfItsKey() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().perKeyMaxConcurrency(1));
		executor.submit(() -> submit(executor, "a1").get(30, TimeUnit.SECONDS), key("a")).get(30, TimeUnit.SECONDS);
	}

	@Test
	void keysThatWaitForEachOtherDoNotDeadlock() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().perKeyMaxConcurrency(1));
		CyclicBarrier bothRun = new CyclicBarrier(2);
		List<CompletableFuture<Object>> parents = Stream.of("ab", "ba").map((keys) -> executor.<Object>submit(() -> {
			bothRun.await();
			return submit(executor, keys.substring(1)).get(30, TimeUnit.SECONDS);
		}, key(keys.substring(0, 1)))).toList();

		for (Future<?> parent : parents) {
			parent.get(30, TimeUnit.SECONDS);
		}
	}

	@Test
	void anAwaitedChildOfAnotherKeyKeepsToThatKeysLimit() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().maxConcurrency(2).perKeyMaxConcurrency(1));
		hold(executor, "b", 1);
		// The older child would be started first, if it could be.
		executor
			.submit(() -> CompletableFuture.anyOf(submit(executor, "b1"), submit(executor, "c0"))
				.get(30, TimeUnit.SECONDS), key("a"))
			.get(30, TimeUnit.SECONDS);

		assertThat(this.started).containsExactly("c0");
	}

	@ParameterizedTest
	@MethodSource("everyTypeAndOrder")
	void theLimitHoldsAmongKindsCallersAndCancellations(QueueSettings settings) throws Exception {
		BackpressureExecutor executor = this.executors
			.create(settings.toBuilder().baselineConcurrency(2).perKeyMaxConcurrency(2));
		AtomicIntegerArray running = new AtomicIntegerArray(5);
		AtomicInteger most = new AtomicInteger();
		Callable<Object> producer = () -> {
			Random random = new Random(Thread.currentThread().getName().hashCode());
			for (int i = 0; i < 1000; i++) {
				int key = random.nextInt(running.length());
				TaskProfile profile = new TaskProfile("job" + random.nextInt(3), random.nextInt(3), null, "k" + key);
				Callable<Integer> task = () -> {
					most.accumulateAndGet(running.incrementAndGet(key), Math::max);
					Thread.yield();
					return running.decrementAndGet(key);
				};
				switch (random.nextInt(20)) {
					case 0 -> executor.callQueued(task, profile);
					case 1, 2, 3 -> executor.submit(task, profile).cancel(false);
					default -> executor.submit(task, profile);
				}
			}
			return null;
		};
		for (Future<?> done : this.executors.create(QueueSettings.elastic())
			.invokeAll(List.of(producer, producer, producer), 60, TimeUnit.SECONDS)) {
			done.get();
		}

		eventually(() -> assertThat(executor.queue().usage().used()).isZero());
		assertThat(executor.queue().snapshot().count(Outcome.COMPLETED)).isGreaterThan(2000);
		assertThat(most).hasValueLessThanOrEqualTo(2);
	}

	@Test
	void anIdleKeyIsForgottenOnceItsRateAllowsAnotherStart() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().perKeyMaxConcurrency(1).perKeyRate(Rate.parse("1/m")), this.machine);
		WeakReference<String> key = new WeakReference<>(runWithNewKey(executor));

		this.machine.advance(Duration.ofSeconds(61));
		eventually(() -> {
			System.gc();
			assertThat(key.get()).isNull();
		});
	}

	private static String runWithNewKey(BackpressureExecutor executor) throws Exception {
		String key = "tenant" + executor.hashCode();
		return executor.submit(() -> key, key(key)).get();
	}

}
