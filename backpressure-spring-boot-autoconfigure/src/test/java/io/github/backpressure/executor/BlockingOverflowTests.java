package io.github.backpressure.executor;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Callers that must not wait out the block timeout of a full executor. */
class BlockingOverflowTests {

	private static final TaskProfile ANY = new TaskProfile("any", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final BackpressureExecutor executor = this.executors.create(QueueSettings.elastic()
		.capacity(1)
		.maxConcurrency(1)
		.overflow(Overflow.BLOCK)
		.blockTimeout(Duration.ofHours(1)));

	@Test
	void aWorkerRunsTheStageForWhichThereIsNoRoom() {
		CompletableFuture<Integer> first = new CompletableFuture<>();
		CompletableFuture<Integer> last = CompletableFuture.supplyAsync(first::join, this.executor)
			.thenApplyAsync((n) -> n + 1, this.executor)
			.thenApplyAsync((n) -> n + 1, this.executor);
		first.complete(1);
		assertThat(last).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(3);
	}

	@Test
	void aWorkerRunsWhatAStageSubmitsWhenAProducerHasTakenTheSlot() throws Exception {
		CompletableFuture<Integer> first = new CompletableFuture<>();
		CompletableFuture<Integer> last = this.executor.submit(first::join, ANY).thenCompose((n) -> {
			// The slot is free by now. This takes it, as another producer might.
			this.executor.execute(() -> {
			});
			return this.executor.submit(() -> n + 1, ANY);
		});
		first.complete(1);
		assertThat(last).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(2);
	}

	@Test
	void aTaskDoesNotRunItsChildOnItsOwnThread() throws Exception {
		Future<?> parent = this.executor.submit(() -> CompletableFuture.supplyAsync(() -> 1, this.executor));
		eventually(() -> assertThat(this.executor.queue().snapshot().blockedNow()).isOne());
		parent.cancel(true);
	}

	@Test
	void invokeAllEndsAtItsOwnTimeout() throws Exception {
		this.executors.hold(this.executor);
		List<Callable<Integer>> tasks = List.of(() -> 1, () -> 2);
		assertThat(this.executor.invokeAll(tasks, 20, TimeUnit.MILLISECONDS)).hasSize(2).allMatch(Future::isCancelled);
	}

	@Test
	void invokeAnyEndsAtItsOwnTimeout() throws Exception {
		this.executors.hold(this.executor);
		List<Callable<Integer>> tasks = List.of(() -> 1, () -> 2);
		assertThatThrownBy(() -> this.executor.invokeAny(tasks, 20, TimeUnit.MILLISECONDS))
			.isInstanceOf(TimeoutException.class);
	}

}
