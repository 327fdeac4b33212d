package io.github.backpressure.executor;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import com.google.common.util.concurrent.MoreExecutors;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.ShutdownMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

/** Tasks of other libraries, which hide a subscriber or are futures of their own. */
class ForeignTaskTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private BackpressureExecutor paused(QueueSettings.Builder settings) {
		BackpressureExecutor executor = this.executors.create(settings.maxConcurrency(1));
		executor.queue().pause();
		return executor;
	}

	private static CompletableFuture<String> subscribeOn(BackpressureExecutor executor) {
		return Mono.fromCallable(() -> "ran").subscribeOn(Schedulers.fromExecutorService(executor)).toFuture();
	}

	@Test
	void aMonoDoesNotExpire() throws Exception {
		BackpressureExecutor executor = paused(QueueSettings.elastic().deadline(Duration.ofMillis(10)));
		CompletableFuture<String> mono = subscribeOn(executor);
		assertThat(reasonOf(executor.submit(() -> 1)::get)).isEqualTo(RefusalReason.EXPIRED);
		executor.queue().resume();
		assertThat(mono.get(30, TimeUnit.SECONDS)).isEqualTo("ran");
	}

	@ParameterizedTest
	@EnumSource(names = { "DROP_OLDEST", "DROP_NEWEST" })
	void aMonoIsRefusedAndNotDropped(Overflow overflow) throws Exception {
		BackpressureExecutor executor = paused(QueueSettings.elastic().capacity(1).overflow(overflow));
		CompletableFuture<String> queued = subscribeOn(executor);
		assertThat(subscribeOn(executor)).isCompletedExceptionally();
		executor.queue().resume();
		assertThat(queued.get(30, TimeUnit.SECONDS)).isEqualTo("ran");
	}

	@Test
	void aCancellingShutdownRunsAMono() {
		BackpressureExecutor executor = paused(QueueSettings.elastic().shutdownMode(ShutdownMode.CANCEL));
		CompletableFuture<String> submitted = subscribeOn(executor);
		CompletableFuture<String> executed = Mono.fromCallable(() -> "ran")
			.subscribeOn(Schedulers.fromExecutor(executor))
			.toFuture();
		executor.close();
		assertThat(submitted).isCompletedWithValue("ran");
		assertThat(executed).isCompletedWithValue("ran");
	}

	@Test
	void futuresThatShutdownNowHandsBackCanRunElsewhere() throws Exception {
		BackpressureExecutor executor = paused(QueueSettings.elastic());
		Future<String> future = MoreExecutors.listeningDecorator(executor).submit(() -> "ran");
		List<Runnable> unstarted = executor.shutdownNow();
		assertThat(executor.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
		unstarted.forEach(Runnable::run);
		assertThat(future.get()).isEqualTo("ran");
	}

	@Test
	void anAbortCancelsFuturesThatNobodyTakesOver() {
		BackpressureExecutor executor = paused(QueueSettings.elastic().shutdownMode(ShutdownMode.ABORT));
		Future<String> future = MoreExecutors.listeningDecorator(executor).submit(() -> "ran");
		executor.close();
		assertThat(future).isCancelled();
	}

}
