package io.github.backpressure.queue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

import com.google.common.util.concurrent.Uninterruptibles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.queue.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The half of the {@link BlockingQueue} contract that Guava's suite leaves out. */
class BlockingTests {

	@RegisterExtension
	final Rig rig = new Rig();

	private final ResourceConstrainingQueue<String> queue = this.rig.switched().build();

	@Test
	void everyWayToInsertWakesAConsumer() throws Exception {
		List<Future<String>> taken = IntStream.range(0, 3)
			.<Future<String>>mapToObj((i) -> this.rig.start(this.queue::take))
			.toList();
		this.rig.awaitParked(3);
		this.queue.add("a");
		await().until(this.queue::isEmpty);
		this.queue.put("b");
		await().until(this.queue::isEmpty);
		this.queue.offer("c", 1, TimeUnit.SECONDS);
		assertThat(taken).map(Future::get).containsExactlyInAnyOrder("a", "b", "c");
	}

	@Test
	void consumersOfAnEmptyQueueDoNotAskTheGate() {
		IntStream.range(0, 4).forEach((i) -> this.rig.start(this.queue::take));
		this.rig.awaitParked(4);
		assertThat(this.rig.judgements).hasValue(0);
	}

	@Test
	void oneConsumerKeepsTheTimerWhileTheHeadIsHeldAndAllProceedAfterwards() {
		this.rig.shut();
		this.queue.addAll(List.of("a", "b", "c", "d"));
		List<Future<String>> taken = IntStream.range(0, 4)
			.<Future<String>>mapToObj((i) -> this.rig.start(this.queue::take))
			.toList();
		await().until(() -> this.rig.threads.stream()
			.filter((thread) -> LockSupport.getBlocker(thread) instanceof AbstractQueuedSynchronizer blocker
					&& blocker.getClass().getEnclosingClass() == ReentrantLock.class)
			.count() == 3);
		this.rig.open();
		assertThat(taken).map(Future::get).containsExactlyInAnyOrder("a", "b", "c", "d");
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void timedPollWaitsItsTimeAndLeavesTheQueueAsItWas(boolean empty) throws InterruptedException {
		this.rig.shut();
		this.queue.addAll(empty ? List.of() : List.of("a"));
		long start = System.nanoTime();
		assertThat(this.queue.poll(30, TimeUnit.MILLISECONDS)).isNull();
		assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(TimeUnit.MILLISECONDS.toNanos(30));
		assertThat(this.queue.poll(Long.MIN_VALUE, TimeUnit.DAYS)).isNull();
		assertThat(this.queue).hasSize(empty ? 0 : 1);
	}

	@Test
	void timedPollEndsOnTimeBehindAnotherConsumer() throws Exception {
		Future<String> first = this.rig.start(() -> this.queue.poll(1, TimeUnit.DAYS));
		this.rig.awaitParked(1);
		assertThat(this.queue.poll(10, TimeUnit.MILLISECONDS)).isNull();
		this.queue.add("a");
		assertThat(first.get()).isEqualTo("a");
	}

	@Test
	void interruptedConsumerLeavesTheHeadToTheNext() throws Exception {
		this.rig.shut();
		this.queue.add("a");
		Future<String> first = this.rig.start(this.queue::take);
		this.rig.awaitParked(1);
		Future<String> second = this.rig.start(this.queue::take);
		this.rig.awaitParked(2);
		this.rig.threads.get(0).interrupt();
		assertThatThrownBy(first::get).hasCauseInstanceOf(InterruptedException.class);
		this.rig.open();
		assertThat(second.get()).isEqualTo("a");
	}

	@Test
	void pendingInterruptTakesNothingAndIsCleared() {
		this.queue.add("a");
		Thread.currentThread().interrupt();
		assertThatExceptionOfType(InterruptedException.class).isThrownBy(this.queue::take);
		assertThat(Thread.interrupted()).isFalse();
		assertThat(this.queue).containsExactly("a");
	}

	@Test
	void producerWaitsForRoomThatAHeldHeadStillTakes() throws Exception {
		BlockingQueue<String> bounded = this.rig.switched().build(new ArrayBlockingQueue<>(1));
		this.rig.shut();
		bounded.put("a");
		assertThat(bounded.poll()).isNull();
		assertThat(bounded.remainingCapacity()).isZero();
		assertThat(bounded.offer("x", 1, TimeUnit.MILLISECONDS)).isFalse();
		Future<Boolean> offered = this.rig.start(() -> bounded.offer("b", 1, TimeUnit.DAYS));
		this.rig.open();
		assertThat(List.of(bounded.take(), bounded.take())).containsExactly("a", "b");
		assertThat(offered.get()).isTrue();
	}

	@Test
	void drainStopsAtItsLimitOrAtTheGateAndKeepsNoPermit() {
		AtomicInteger room = new AtomicInteger(3);
		this.rig.allows = (profile) -> room.getAndDecrement() > 0;
		this.queue.addAll(List.of("a", "b", "c", "d"));
		List<String> drained = new ArrayList<>();
		assertThat(this.queue.drainTo(drained, -1)).isZero();
		assertThat(this.queue.drainTo(drained, 1)).isOne();
		assertThat(this.rig.running()).isZero();
		assertThat(this.queue.drainTo(drained)).isEqualTo(2);
		assertThat(drained).containsExactly("a", "b", "c");
		assertThat(this.queue).containsExactly("d");
		assertThat(this.queue.admission().kinds().get(String.class.getName()).samples()).isZero();
		assertThatIllegalArgumentException().isThrownBy(() -> this.queue.drainTo(this.queue));
	}

	@Test
	void consumerThatGathersABatchStillCountsAsRunning() throws InterruptedException {
		this.queue.addAll(List.of("a", "b", "c"));
		List<String> batch = new ArrayList<>(List.of(this.queue.take()));
		this.queue.drainTo(batch);
		assertThat(batch).containsExactly("a", "b", "c");
		assertThat(this.rig.running()).isOne();
		this.queue.finish();
		assertThat(this.rig.running()).isZero();
	}

	@Test
	void strategyThatHangsCostsOneConsumerAndNoProducer() throws Exception {
		CountDownLatch hang = new CountDownLatch(1);
		AtomicBoolean first = new AtomicBoolean(true);
		this.rig.allows = (profile) -> {
			if (first.getAndSet(false)) {
				Uninterruptibles.awaitUninterruptibly(hang);
			}
			return true;
		};
		IntStream.range(0, 2).forEach((i) -> this.rig.start(this.queue::take));
		this.rig.awaitParked(2);
		try {
			this.queue.add("a");
			await().untilFalse(first);
			this.queue.add("b");
			await().until(() -> this.queue.size() == 1);
		}
		finally {
			hang.countDown();
		}
		await().until(this.queue::isEmpty);
	}

	@Test
	void delayQueueKeepsItsDelay() throws InterruptedException {
		BlockingQueue<Due> delayed = this.rig.switched().build(new DelayQueue<>());
		Due soon = new Due(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(30));
		delayed.addAll(List.of(new Due(soon.at() + TimeUnit.DAYS.toNanos(1)), soon));
		assertThat(delayed.take()).isEqualTo(soon);
		assertThat(soon.getDelay(TimeUnit.NANOSECONDS)).isNotPositive();
		assertThat(delayed.poll()).isNull();
		assertThat(this.rig.running()).isZero();
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void racingConsumersGetEachItemOnceAndInOrder(boolean sorted) throws Exception {
		int items = 50_000;
		BlockingQueue<Number> numbers = this.rig.predictive()
			.build(sorted ? new PriorityBlockingQueue<>(16, Comparator.comparingInt(Number::intValue))
					: new LinkedBlockingQueue<>(64));
		List<Future<List<Integer>>> consumers = new ArrayList<>();
		for (int i = 0; i < 4; i++) {
			consumers.add(this.rig.start(() -> {
				List<Integer> taken = new ArrayList<>();
				for (int item = numbers.take().intValue(); item < items; item = numbers.take().intValue()) {
					taken.add(item);
				}
				return taken;
			}));
		}
		for (int i = 0; i < items + consumers.size(); i++) {
			// One kind at first, then two.
			numbers.put((i > items / 2 && i % 3 == 0) ? (Number) Long.valueOf(i) : (Number) Integer.valueOf(i));
		}
		List<Integer> all = new ArrayList<>();
		for (Future<List<Integer>> consumer : consumers) {
			assertThat(consumer.get()).isSorted();
			all.addAll(consumer.get());
		}
		assertThat(all.stream().sorted().toList()).isEqualTo(IntStream.range(0, items).boxed().toList());
	}

	private record Due(long at) implements Delayed {

		@Override
		public long getDelay(TimeUnit unit) {
			return unit.convert(this.at - System.nanoTime(), TimeUnit.NANOSECONDS);
		}

		@Override
		public int compareTo(Delayed other) {
			return Long.signum(this.at - ((Due) other).at);
		}

	}

}
