package io.github.backpressure.executor;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import io.github.backpressure.QueueType;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

/** The futures that one shutdown or sweep ends together must not wait for each other. */
class DiscardedFutureTests extends Contract {

	private final BackpressureExecutor executor = executor(QueueType.ELASTIC, 1);

	@Test
	void aStageMayWaitForAFutureThatIsDiscardedWithItsOwn() throws Exception {
		List<CompletableFuture<Integer>> futures = queued(2);
		Future<Integer> fallback = futures.get(0)
			.exceptionally((ex) -> futures.get(1).exceptionally((any) -> 7).join());
		this.executor.shutdownNow();
		assertThat(fallback.get(10, TimeUnit.SECONDS)).isEqualTo(7);
	}

	@Test
	void aStageThatCancelsSuchAFutureFindsItDone() throws Exception {
		List<CompletableFuture<Integer>> futures = queued(2);
		Future<Boolean> done = futures.get(0)
			.handle((value, ex) -> !futures.get(1).cancel(true) && futures.get(1).isDone());
		this.executor.shutdownNow();
		assertThat(done.get()).isTrue();
		assertThat(reasonOf(futures.get(1)::get)).isEqualTo(RefusalReason.ABORTED);
	}

	private List<CompletableFuture<Integer>> queued(int tasks) {
		this.executor.queue().pause();
		return Stream.generate(() -> this.executor.submit(this::count, TaskProfile.of(this))).limit(tasks).toList();
	}

}
