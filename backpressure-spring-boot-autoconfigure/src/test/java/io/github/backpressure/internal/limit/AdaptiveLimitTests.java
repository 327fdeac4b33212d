package io.github.backpressure.internal.limit;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** A limit that is kept full, on a virtual clock. */
class AdaptiveLimitTests {

	private static final long MS = 1_000_000;

	private static final int MAX = 1024;

	@Test
	void doublesWhileThroughputFollows() {
		Calls calls = new Calls(MAX);
		calls.run(200, (callers) -> 10);
		assertThat(calls.sizes).startsWith(16, 32, 64, 128, 256, 512, 1024);
	}

	@Test
	void failuresAreNoThroughputHoweverQuickTheyAre() {
		Calls calls = new Calls(MAX);
		calls.successRate = (callers) -> Math.min(1, 20.0 / callers);
		calls.run(5000, (callers) -> 10);
		assertThat(calls.limit.size()).isBetween(15, 40);
	}

	@Test
	void aSteadyBackgroundOfFailuresDoesNotShrinkIt() {
		Calls calls = new Calls(100);
		calls.successRate = (callers) -> 0.9;
		calls.run(1000, (callers) -> 10);
		assertThat(calls.run(3000, (callers) -> 10)).isGreaterThan((int) (0.8 * 300 * 100));
	}

	@Test
	void jobsOfSecondsLeapAtTheFirstThatEnds() {
		Calls calls = new Calls(MAX);
		calls.run(2001, (callers) -> 2000);
		assertThat(calls.sizes).containsExactly(16, 256);
	}

	@ParameterizedTest
	@ValueSource(ints = { 5, 12, 30, 48, 150 })
	void settlesWhereADependencyBeginsToThrash(int knee) {
		Calls calls = new Calls(MAX);
		calls.run(3000, thrashingPast(knee));
		assertThat(calls.run(3000, thrashingPast(knee))).isGreaterThan((int) (0.85 * 300 * knee));
	}

	@Test
	void followsADependencyThatDegradesAtTheLargestSizeAndThenRecovers() {
		Calls calls = new Calls(100);
		calls.run(1000, (callers) -> 10);
		calls.run(5000, thrashingPast(20));
		assertThat(calls.limit.size()).isBetween(16, 24);
		calls.run(1000, (callers) -> 10);
		assertThat(calls.sizes.subList(calls.sizes.size() - 4, calls.sizes.size())).contains(100);
	}

	@Test
	void jobsThatGrowAThousandfoldDoNotCloseIt() {
		Calls calls = new Calls(100);
		calls.run(20, (callers) -> 0.1);
		calls.sizes.clear();
		calls.run(5000, (callers) -> 100);
		assertThat(calls.sizes).isNotEmpty().allMatch((size) -> size > 50);
	}

	@Test
	void heavyTailsAreNotTakenForThrashingForLongEvenAfterAQuickStart() {
		assertThat(IntStream.range(0, 40)).allSatisfy((seed) -> {
			Random random = new Random(new SplittableRandom(seed).nextLong());
			Calls calls = new Calls(MAX);
			calls.run(0, (callers) -> 20 * Math.exp(random.nextGaussian()));
			calls.run(8000, (callers) -> 40 * Math.exp(random.nextGaussian()));
			assertThat(calls.sizes).as("seed %d", seed).anyMatch((size) -> size >= MAX);
		});
	}

	@Test
	void aMaximumUnderTheInitialSizeIsTheUsersChoiceAndStays() {
		Calls calls = new Calls(8);
		calls.run(1000, thrashingPast(2));
		assertThat(calls.sizes).containsExactly(16);
	}

	@Test
	void tasksThatHaveNotEndedCountWithTheirTimeSoFar() {
		SampleWindow window = new SampleWindow(4);
		IntStream.range(0, 4).forEach((i) -> window.onStart(4, 0));
		IntStream.range(0, 3).forEach((i) -> window.onEnd(true, MS));
		window.advance(13 * MS);
		assertThat(window.result().cost()).isEqualTo(4.0 * MS);
	}

	private static IntToDoubleFunction thrashingPast(int knee) {
		return (callers) -> 10 * Math.pow(Math.max(1, (double) callers / knee), 2);
	}

	private static final class Calls {

		final AdaptiveLimit limit = new AdaptiveLimit();

		IntToDoubleFunction successRate = (callers) -> 1;

		private final Random random = new Random(1);

		final List<Integer> sizes = new ArrayList<>();

		private final Queue<Call> running = new PriorityQueue<>(Comparator.comparingLong(Call::endsAt));

		private final int max;

		private long now;

		Calls(int max) {
			this.max = max;
		}

		/** Keeps the limit full for a time, and returns how many calls ended. */
		int run(long millis, IntToDoubleFunction latencyMillis) {
			long end = this.now + millis * MS;
			for (int ended = 0;; ended++) {
				int size = this.limit.size();
				if (this.sizes.isEmpty() || this.sizes.get(this.sizes.size() - 1) != size) {
					this.sizes.add(size);
				}
				for (int callers = this.running.size() + 1; callers <= Math.min(this.max, size); callers++) {
					this.running.add(new Call(this.limit.onStart(this.max, this.now), this.now,
							this.random.nextDouble() < this.successRate.applyAsDouble(callers),
							this.now + (long) (latencyMillis.applyAsDouble(callers) * MS)));
				}
				if (this.running.element().endsAt() > end) {
					return ended;
				}
				Call call = this.running.remove();
				this.now = call.endsAt();
				this.limit.onEnd(call.window(), call.succeeds(), this.now - call.startedAt(), this.max, this.now);
			}
		}

	}

	private record Call(SampleWindow window, long startedAt, boolean succeeds, long endsAt) {
	}

}
