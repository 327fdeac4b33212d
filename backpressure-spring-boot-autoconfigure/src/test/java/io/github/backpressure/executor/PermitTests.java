package io.github.backpressure.executor;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static org.assertj.core.api.Assertions.assertThat;

/** Which task a permit serves, and for how long. */
class PermitTests {

	private static final TaskProfile LIGHT = new TaskProfile("light", 0, null);

	private static final TaskProfile HEAVY = new TaskProfile("heavy", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	@Test
	void aHeadThatLeavesWhileItIsJudgedPassesItsPermitToOneOfItsProfile() throws Exception {
		assertThat(judgedWhenALightHeadLeavesFor(LIGHT)).containsExactly(LIGHT);
	}

	@Test
	void aHeadOfAnotherProfileIsJudgedForItself() throws Exception {
		assertThat(judgedWhenALightHeadLeavesFor(HEAVY)).containsExactly(LIGHT, HEAVY);
	}

	private List<TaskProfile> judgedWhenALightHeadLeavesFor(TaskProfile next) throws Exception {
		List<TaskProfile> judged = new CopyOnWriteArrayList<>();
		CompletableFuture<Future<?>> first = new CompletableFuture<>();
		BackpressureExecutor executor = this.executors.create(QueueSettings.resourceConstraining().minConcurrency(0),
				(builder) -> builder.strategy("test", (context) -> (head, conditions) -> {
					judged.add(head.profile());
					first.join().cancel(false);
					return null;
				}));
		executor.queue().pause();
		first.complete(executor.submit(() -> 1, LIGHT));
		Future<Integer> second = executor.submit(() -> 2, next);
		executor.queue().resume();
		assertThat(second.get()).isEqualTo(2);
		return judged;
	}

	@Test
	void timingListenersRunAfterThePermitIsBack() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.resourceConstraining());
		CompletableFuture<Integer> running = new CompletableFuture<>();
		executor.queue()
			.addTimingListener((waitNanos, runNanos) -> running
				.complete(executor.queue().snapshot().admission().kinds().get(LIGHT.kind()).running()));
		executor.submit(() -> 1, LIGHT);
		assertThat(running.get()).isZero();
	}

}
