package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

import io.github.backpressure.constraint.Round.Seat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.constraint.Fixture.MS;
import static org.assertj.core.api.Assertions.assertThat;

/** A window that is kept full, on a virtual clock. */
class WindowTests {

	private static final int MAX = 1024;

	@Test
	void climbsInGrowingLeapsWhileLatencyIsFlat() {
		Calls calls = new Calls(MAX);
		calls.run(100, (callers) -> 10);
		assertThat(calls.sizes).startsWith(16, 32, 64, 256, 1024);
	}

	@Test
	void leavesTheStartAsSoonAsItHoldsIfTasksHaveEndedBefore() {
		Window window = new Window();
		for (int callers = 1; callers <= 3; callers++) {
			window.finished(window.started(callers, MAX, 0), MAX, 10 * MS);
		}
		assertThat(window.size()).isEqualTo(16);
		window.held(MAX, 11 * MS);
		assertThat(window.size()).isEqualTo(32);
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
	void steadyLatenciesGiveNoSecondClimbEvenIfTheFirstEndedOnLuckyCalls() {
		Calls calls = new Calls(MAX);
		calls.run(3000, (callers) -> (calls.sizes.size() == 2) ? 25 : thrashingPast(12).applyAsDouble(callers));
		assertThat(calls.sizes).startsWith(16, 32).allMatch((size) -> size <= 32);
	}

	@Test
	void followsADependencyThatDegradesAtTheLargestSizeAndThenRecovers() {
		Calls calls = new Calls(100);
		calls.run(1000, (callers) -> 10);
		calls.run(5000, thrashingPast(20));
		assertThat(calls.window.size()).isBetween(16, 24);
		calls.run(1000, (callers) -> 10);
		assertThat(calls.window.size()).isGreaterThanOrEqualTo(100);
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
			calls.run(3000, (callers) -> 40 * Math.exp(random.nextGaussian()));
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
	void aRoundIsNotJudgedByItsQuickestTasks() {
		Round round = new Round(4);
		List<Seat> seats = IntStream.range(0, 4).mapToObj((i) -> round.seat(0)).toList();
		seats.get(2).end(MS);
		seats.get(3).end(MS);
		assertThat(round.latencies(MS).count()).isZero();
		seats.get(1).end(MS);
		assertThat(Math.exp(round.latencies(16 * MS).mean())).isBetween(1.99 * MS, 2.01 * MS);
	}

	private static IntToDoubleFunction thrashingPast(int knee) {
		return (callers) -> 10 * Math.pow(Math.max(1, (double) callers / knee), 2);
	}

	private static final class Calls {

		final Window window = new Window();

		final List<Integer> sizes = new ArrayList<>();

		private final Queue<Call> running = new PriorityQueue<>(Comparator.comparingLong(Call::endsAt));

		private final int max;

		private long now;

		Calls(int max) {
			this.max = max;
		}

		/** Keeps the window full for a time, and returns how many calls ended. */
		int run(long millis, IntToDoubleFunction latencyMillis) {
			long end = this.now + millis * MS;
			for (int ended = 0;; ended++) {
				int size = this.window.size();
				if (this.sizes.isEmpty() || this.sizes.get(this.sizes.size() - 1) != size) {
					this.sizes.add(size);
				}
				for (int callers = this.running.size() + 1; callers <= Math.min(this.max, size); callers++) {
					this.running.add(new Call(this.window.started(callers, this.max, this.now),
							this.now + (long) (latencyMillis.applyAsDouble(callers) * MS)));
				}
				if (this.running.element().endsAt() > end) {
					return ended;
				}
				Call call = this.running.remove();
				this.now = call.endsAt();
				this.window.finished(call.seat(), this.max, this.now);
			}
		}

	}

	private record Call(Seat seat, long endsAt) {
	}

}
