package io.github.backpressure.executor;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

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

	@Test
	void aParentThatWaitsOnALatchLendsItsPlaceToo() throws Exception {
		BackpressureExecutor executor = single();
		assertThat(executor.submit(() -> {
			CountDownLatch done = new CountDownLatch(1);
			executor.execute(done::countDown);
			return done.await(60, TimeUnit.SECONDS);
		}).get()).isTrue();
	}

	@Test
	void anotherQueuesBoundHoldsWhileItsOwnTasksAreMerelySlow() throws Exception {
		BackpressureExecutor parents = single();
		BackpressureExecutor busy = single();
		this.executors.hold(busy);
		Future<Integer> parent = parents.submit(() -> {
			Future<Integer> elsewhere = busy.submit(() -> 1);
			// Each of these needs a loan, so the lender has had its chances by the end.
			for (int i = 0; i < 10; i++) {
				parents.submit(() -> 0).get();
			}
			return elsewhere.isDone() ? -1 : 0;
		});
		assertThat(parent.get()).isZero();
		eventually(() -> assertThat(busy.queue().snapshot().queued()).isOne());
	}

}
