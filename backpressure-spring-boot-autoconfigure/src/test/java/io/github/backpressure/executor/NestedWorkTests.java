package io.github.backpressure.executor;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class NestedWorkTests {

	private static final TaskProfile CHILD = new TaskProfile("child", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private BackpressureExecutor single() {
		return this.executors.create(QueueSettings.elastic().maxConcurrency(1));
	}

	@Test
	void aChildRunsOnAnotherThreadThanItsWaitingParent() throws Exception {
		BackpressureExecutor executor = single();
		assertThat(executor.submit(() -> executor.submit(Thread::currentThread).get() != Thread.currentThread()).get())
			.isTrue();
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void farMoreParentsThanPlacesAllFinish(boolean gated) throws Exception {
		BackpressureExecutor executor = this.executors
			.create(gated ? QueueSettings.resourceConstraining() : QueueSettings.elastic().maxConcurrency(2));
		executor.queue().pause();
		List<Future<Integer>> parents = new ArrayList<>();
		for (int i = 0; i < 300; i++) {
			parents
				.add(executor.submit(() -> executor.submitCompletable(() -> 1, CHILD).thenApply((n) -> n + 1).get()));
		}
		executor.queue().resume();
		for (Future<Integer> parent : parents) {
			assertThat(parent.get()).isEqualTo(2);
		}
	}

	@Test
	void aTreeOfTasksUnfoldsOnOnePlace() throws Exception {
		BackpressureExecutor executor = single();
		assertThat(executor.submit(() -> leaves(executor, 4)).get()).isEqualTo(16);
	}

	private int leaves(BackpressureExecutor executor, int depth) {
		if (depth == 0) {
			return 1;
		}
		CompletableFuture<Integer> left = CompletableFuture.supplyAsync(() -> leaves(executor, depth - 1), executor);
		CompletableFuture<Integer> right = executor.submit(() -> leaves(executor, depth - 1), CHILD);
		return left.thenCombine(right, Integer::sum).join();
	}

	@Test
	void aStageThatAChildLeavesBehindRunsToo() throws Exception {
		BackpressureExecutor executor = single();
		assertThat(executor
			.submit(() -> executor.submit(() -> 1, CHILD).thenCompose((n) -> executor.submit(() -> n + 1, CHILD)).get())
			.get()).isEqualTo(2);
	}

	@Test
	void queuesThatWaitForEachOtherBothFinish() throws Exception {
		BackpressureExecutor first = single();
		BackpressureExecutor second = single();
		CyclicBarrier bothRunning = new CyclicBarrier(2);
		Future<String> one = first.submit(() -> {
			bothRunning.await();
			return second.submit(() -> "one").get();
		});
		Future<String> two = second.submit(() -> {
			bothRunning.await();
			return first.submit(() -> "two").get();
		});
		assertThat(one.get() + two.get()).isEqualTo("onetwo");
	}

	@ParameterizedTest
	@EnumSource
	void aParentThatProvablyWaitsLetsItsChildRun(Wait wait) throws Exception {
		BackpressureExecutor executor = single();
		AtomicInteger runs = new AtomicInteger();
		executor.submit(() -> wait.code.waitFor(executor, runs::incrementAndGet)).get(30, TimeUnit.SECONDS);
		assertThat(runs).hasPositiveValue();
	}

	@Test
	void aWaitThatComesBackThroughAChannelFinishes() throws Exception {
		BackpressureExecutor executor = single();
		try (Channel<String, Integer> channel = new Channels().named("between", String.class, Integer.class)
			.build((item, attempt) -> executor.submit(item::length).get())) {
			assertThat(executor.submit(() -> channel.send("four").completion().get().outcome().countedAs())
				.get(30, TimeUnit.SECONDS)).isEqualTo(Outcome.COMPLETED);
		}
	}

	@Test
	void childrenOfInvokeAllRunInOrder() throws Exception {
		BackpressureExecutor executor = single();
		List<Integer> order = new CopyOnWriteArrayList<>();
		List<Callable<Boolean>> children = List.of(() -> order.add(1), () -> order.add(2), () -> order.add(3));
		executor.submit(() -> executor.invokeAll(children)).get();
		assertThat(order).containsExactly(1, 2, 3);
	}

	@Test
	void noTaskStartsBesideAChildThatOutlivesItsParentsWait() throws Exception {
		BackpressureExecutor executor = single();
		Future<?> parent = executor.submit(() -> {
			Thread self = Thread.currentThread();
			return executor.submit(() -> {
				self.interrupt();
				return this.executors.awaitRelease();
			}).get();
		});
		Future<Integer> next = executor.submit(() -> 1);
		assertThatThrownBy(parent::get).hasCauseInstanceOf(InterruptedException.class);
		assertThatThrownBy(() -> next.get(100, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
		this.executors.release();
		assertThat(next.get()).isOne();
	}

	@Test
	void anotherQueuesBoundHoldsWhileItsOwnTasksAreMerelySlow() throws Exception {
		BackpressureExecutor parents = single();
		BackpressureExecutor busy = single();
		this.executors.hold(busy);
		Future<Integer> parent = parents.submit(() -> {
			Future<Integer> elsewhere = busy.submit(() -> 1);
			// Each of these takes a tick of the watchdog, which so has had its chances.
			for (int i = 0; i < 10; i++) {
				parents.submit(() -> 0).get();
			}
			return elsewhere.isDone() ? -1 : 0;
		});
		assertThat(parent.get()).isZero();
		eventually(() -> assertThat(busy.queue().snapshot().queued()).isOne());
	}

	/** The ways in which a task can provably wait for a child. */
	enum Wait {

		GET((executor, child) -> executor.submit(child).get()),

		TIMED_GET((executor, child) -> executor.submit(child).get(1, TimeUnit.MINUTES)),

		JOIN((executor, child) -> executor.submitCompletable(child, CHILD).join()),

		STAGE((executor, child) -> executor.submit(child, CHILD).thenApply((n) -> n).exceptionally((ex) -> 0).join()),

		ASYNC_STAGE((executor, child) -> executor.submit(child, CHILD).thenApplyAsync((n) -> n, executor).join()),

		ALL_OF((executor, child) -> CompletableFuture
			.allOf(executor.submit(child, CHILD), executor.submit(child, CHILD), executor.submit(child, CHILD))
			.join()),

		ALL_OF_ONE((executor, child) -> CompletableFuture.allOf(executor.submit(child, CHILD)).join()),

		ANY_OF((executor, child) -> CompletableFuture.anyOf(new CompletableFuture<>(), executor.submit(child, CHILD))
			.join()),

		INVOKE_ALL((executor, child) -> executor.invokeAll(List.of(child, child))),

		INVOKE_ANY((executor, child) -> executor.invokeAny(List.of(child, child))),

		RUN_ASYNC((executor, child) -> CompletableFuture.runAsync(new FutureTask<>(child), executor).join()),

		FUTURE_TASK((executor, child) -> {
			FutureTask<Integer> task = new FutureTask<>(child);
			executor.execute(task);
			return task.get();
		});

		@SuppressWarnings("ImmutableEnumChecker")
		private final Code code;

		Wait(Code code) {
			this.code = code;
		}

		interface Code {

			Object waitFor(BackpressureExecutor executor, Callable<Integer> child) throws Exception;

		}

	}

}
