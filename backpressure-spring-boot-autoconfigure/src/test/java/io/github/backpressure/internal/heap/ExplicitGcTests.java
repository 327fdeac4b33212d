package io.github.backpressure.internal.heap;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.SimulatedMachine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class ExplicitGcTests {

	private static final long MB = 1_000_000;

	private static final long SECOND = Duration.ofSeconds(1).toNanos();

	private final SimulatedMachine machine = new SimulatedMachine();

	private final Queue<Runnable> started = new ArrayDeque<>();

	@ParameterizedTest
	@CsvSource({ "100, 20", "250, 400", "1000, 500", "3000, 3000", "3000, 5500" })
	void collectionsTakeUnderTwoPercentOfTheTimeFromTheFirstFortySecondsOn(long liveMegabytes, long pauseMillis) {
		this.machine.pause = Duration.ofMillis(pauseMillis);
		ExplicitGc gc = ExplicitGc.of(this.machine);
		long start = this.machine.nanoTime();
		for (int second = 0; second < 3600; second++) {
			gc.request(liveMegabytes * MB, false);
			this.machine.run(Duration.ofSeconds(1), 0);
			assertThat(this.machine.pause.toNanos() * this.machine.requestedCollections)
				.isLessThanOrEqualTo(Math.max(40 * SECOND, this.machine.nanoTime() - start) / 50);
		}
		assertThat(this.machine.requestedCollections).isGreaterThan(1);
	}

	@Test
	void aLongQuietTimeBuysNoBurst() {
		this.machine.pause = Duration.ofSeconds(1);
		ExplicitGc gc = ExplicitGc.of(this.machine);
		this.machine.run(Duration.ofDays(1), 0);
		assertThat(gc.request(1000 * MB, false)).isDone();
		assertThat(gc.request(1000 * MB, false)).isNull();
	}

	@Test
	void requestsShareTheCollectionInProgress() {
		ExplicitGc gc = new ExplicitGc(this.machine, this.started::add);
		this.machine.use(30, 50);
		CompletableFuture<Long> first = gc.request(80, false);
		assertThat(gc.request(80, true)).isSameAs(first).isNotDone();
		assertThat(this.started).hasSize(1);
		this.started.remove().run();
		assertThat(first).isCompletedWithValue(30L);
	}

	@Test
	void aThreadThatCannotStartLeavesNobodyWaiting() {
		ExplicitGc gc = new ExplicitGc(this.machine, (collection) -> {
			throw new OutOfMemoryError("unable to create native thread");
		});
		assertThat(gc.request(80, true)).isCompletedWithValue(-1L);
	}

	@Test
	void theJvmHasOneInstanceWhoseThreadEndsWithItsCollection() {
		ExplicitGc gc = ExplicitGc.of(Machine.system());
		assertThat(ExplicitGc.of(Machine.system())).isSameAs(gc);
		gc.request(100 * MB, true).join();
		await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet()).extracting(Thread::getName)
			.doesNotContain("backpressure-gc"));
	}

	@Test
	void aRefreshDoesNotWaitForItsCollection() {
		this.machine.collect(90, true);
		new ExplicitGc(this.machine, this.started::add).refresh(0.8, 0);
		assertThat(this.started).hasSize(1);
		assertThat(this.machine.requestedCollections).isZero();
	}

	@Test
	void aRefreshLeavesAloneAHeapThatRunningTasksFill() {
		this.machine.collect(90, true);
		ExplicitGc.of(this.machine).refresh(0.8, 80);
		assertThat(this.machine.requestedCollections).isZero();
	}

}
