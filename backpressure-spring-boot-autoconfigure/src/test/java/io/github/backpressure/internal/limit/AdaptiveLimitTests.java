package io.github.backpressure.internal.limit;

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
		calls.run(300, (callers) -> 10);
		assertThat(calls.sizes).startsWith(8).containsSubsequence(16, 32, 64, 128, 256, 512, 1024);
	}

	@Test
	void neverTriesMoreThanTwiceALevelThatHasWorked() {
		Calls calls = new Calls(MAX);
		calls.run(2 * 1900 - 1, (callers) -> 1900);
		assertThat(calls.sizes).startsWith(8).endsWith(16);
	}

	@ParameterizedTest
	@ValueSource(doubles = { 20, 400, 3000 })
	void aDependencyThatSlowsSharplyPastTwoCallersIsServedAsFastAsByEightThreads(double millis) {
		IntToDoubleFunction latency = (callers) -> millis * Math.pow(Math.max(1, callers / 2.0), 2);
		Calls calls = new Calls(MAX);
		long batch = (long) (20 * latency.applyAsDouble(8));
		assertThat(calls.run(batch, latency)).isGreaterThan(new Calls(8).run(batch, latency));
		assertThat(calls.sizes).allMatch((size) -> size <= 16);
	}

	@Test
	void aClientWithFiveConnectionsIsNotSwamped() {
		Calls calls = new Calls(MAX);
		calls.run(60_000, (callers) -> 400 * Math.max(1, callers / 5.0));
		assertThat(calls.sizes).allMatch((size) -> size <= 16);
	}

	@Test
	void underACeilingFindsThatFewerTasksGetMoreDone() {
		IntToDoubleFunction latency = (callers) -> 10 * Math.pow(Math.max(1, callers / 3.0), 1.3);
		Calls calls = new Calls(MAX);
		calls.limit.setCeiling(8);
		assertThat(calls.run(20_000, latency)).isGreaterThan((int) (1.15 * new Calls(8).run(20_000, latency)));
		assertThat(calls.sizes).allMatch((size) -> size <= 8);
	}

	@Test
	void underACeilingStaysNearItWhileMoreTasksGetMoreDone() {
		Calls calls = new Calls(MAX);
		calls.limit.setCeiling(8);
		calls.runCalls(5000, 10);
		assertThat(calls.now).isLessThan((long) (5000 * 10 * MS / 8 / 0.85));
	}

	@Test
	void startsFromTheBaselineAndRisesToWhatWorkedBeforeARestart() {
		Calls calls = new Calls(MAX);
		calls.limit.restore(100);
		calls.limit.setBaseline(40);
		calls.run(1000, (callers) -> 5000);
		assertThat(calls.sizes).startsWith(40).endsWith(100);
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
		assertThat(calls.limit.size(MAX)).isBetween(16, 24);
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
	void aSmallMaximumIsTheUsersChoiceAndStays() {
		Calls calls = new Calls(12);
		calls.run(1000, thrashingPast(2));
		assertThat(calls.sizes).containsExactly(12);
	}

	@Test
	void tasksThatHaveNotEndedCountWithTheirTimeSoFar() {
		Cohort cohort = new Cohort(4);
		IntStream.range(0, 4).forEach((i) -> cohort.onStart(4, 0));
		IntStream.range(0, 3).forEach((i) -> cohort.onEnd(true, MS));
		cohort.advance(13 * MS);
		assertThat(cohort.cost()).isEqualTo(4.0 * MS);
	}

	private static IntToDoubleFunction thrashingPast(int knee) {
		return (callers) -> 10 * Math.pow(Math.max(1, (double) callers / knee), 2);
	}

}
