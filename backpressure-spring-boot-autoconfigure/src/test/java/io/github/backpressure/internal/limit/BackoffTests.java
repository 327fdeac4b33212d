package io.github.backpressure.internal.limit;

import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** A full limit against a service that fails, on a virtual clock. */
class BackoffTests {

	private static final int MAX = 1024;

	private static final double AT_ONCE = 0.02;

	private static Calls serviceFor(int capacity, long seed) {
		Calls calls = new Calls(MAX, seed);
		calls.refuses = true;
		calls.failureTime = AT_ONCE;
		calls.successRate = (callers) -> (callers <= capacity) ? 1 : 0;
		return calls;
	}

	private static IntToDoubleFunction conflictsOn(int rows) {
		return (callers) -> 1 - Math.max(0, callers - 8.0) / rows;
	}

	private static void assertFewOfTheNextCallsFail(Calls calls) {
		calls.failures = 0;
		calls.runCalls(10_000, 100);
		assertThat(calls.failures).isLessThan(500);
	}

	@ParameterizedTest
	@CsvSource({ "8, 50", "9, 500", "20, 20", "20, 100", "33, 100", "70, 100" })
	void staysJustUnderAServicesCapacity(int capacity, double millis) {
		assertThat(IntStream.range(0, 10)).allSatisfy((seed) -> {
			Calls calls = serviceFor(capacity, seed);
			calls.runCalls(2000, millis);
			assertThat(calls.failures).isLessThan(20);
			assertThat(calls.successes * millis * Calls.MS / calls.now).isGreaterThan(0.75 * capacity);
		});
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 3, 20, 300 })
	void probesEverMoreRarely(int capacity) {
		Calls calls = serviceFor(capacity, 1);
		calls.runCalls(20_000, 100);
		calls.failures = 0;
		calls.runCalls(40_000, 100);
		assertThat(calls.failures).isBetween(1, 80);
		assertThat(calls.size()).isBetween((int) (0.85 * capacity), capacity + 1);
	}

	@Test
	void failuresThatTakeAsLongAsSuccessesCostOneRound() {
		Calls calls = serviceFor(20, 1);
		calls.failureTime = 1;
		calls.runCalls(4000, 100);
		assertThat(calls.failures).as("%s", calls.sizes).isLessThan(40);
		assertThat(calls.size()).isBetween(16, 21);
	}

	@Test
	void theFirstRoundHasOnlyEightCalls() {
		Calls calls = serviceFor(8, 1);
		calls.run(999, (callers) -> 1000);
		assertThat(calls.sizes).containsExactly(8);
	}

	@Test
	void followsACapacityThatFallsAndComesBack() {
		Calls calls = serviceFor(MAX, 1);
		calls.runCalls(10_000, 100);
		calls.successRate = (callers) -> (callers <= 50) ? 1 : 0;
		calls.runCalls(3000, 100);
		assertThat(calls.size()).isBetween(40, 50);
		assertThat(calls.failures).isLessThan(MAX + 100);
		calls.successRate = (callers) -> 1;
		calls.runCalls(20_000, 100);
		assertThat(calls.size()).isGreaterThan(MAX / 2);
	}

	@ParameterizedTest
	@CsvSource({ "0.1, 0.02, 0", "0.1, 1, 0", "0.02, 0.02, 0", "0.3, 0.02, 0", "0.1, 1, 2000" })
	void aBackgroundOfFailuresDoesNotKeepItSmall(double rate, double failureTime, int goodCallsBefore) {
		IntSummaryStatistics ended = IntStream.range(0, 40).map((seed) -> {
			Calls calls = new Calls(100, seed);
			calls.runCalls(goodCallsBefore, 100);
			calls.failureTime = failureTime;
			calls.successRate = (callers) -> 1 - rate;
			calls.runCalls(1000, 100);
			return calls.run(10_000, (callers) -> 100);
		}).summaryStatistics();
		assertThat(ended.getAverage()).isGreaterThan(0.8 * 10_000);
		// A run may pay for a trial at the baseline, at which 800 calls would end.
		assertThat(ended.getMin()).isGreaterThan(3 * 800);
	}

	@ParameterizedTest
	@CsvSource({ "8, 0.25", "8, 1", "12, 0.25", "12, 1", "32, 0.25", "32, 1" })
	void exceptionsFromABulkheadDoNotBecomeUsual(int capacity, double failureTime) {
		assertThat(IntStream.range(0, 10)).allSatisfy((seed) -> {
			Calls calls = serviceFor(capacity, seed);
			calls.refuses = false;
			calls.failureTime = failureTime;
			assertFewOfTheNextCallsFail(calls);
		});
	}

	@ParameterizedTest
	@ValueSource(ints = { 60, 300 })
	void conflictsThatGrowWithConcurrencyKeepItNearTheBaseline(int rows) {
		assertThat(IntStream.range(0, 10)).allSatisfy((seed) -> {
			Calls calls = new Calls(MAX, seed);
			calls.successRate = conflictsOn(rows);
			assertFewOfTheNextCallsFail(calls);
		});
	}

	@Test
	void aBackgroundThatHasEndedIsNoLongerUsual() {
		Calls calls = new Calls(100);
		calls.successRate = (callers) -> 0.5;
		calls.runCalls(2000, 100);
		calls.successRate = (callers) -> 1;
		calls.runCalls(2000, 100);
		calls.successRate = conflictsOn(300);
		assertFewOfTheNextCallsFail(calls);
	}

	@Test
	void anOutageDoesNotHideTheBulkheadThatFollowsIt() {
		Calls calls = serviceFor(0, 1);
		calls.refuses = false;
		calls.runCalls(500, 100);
		calls.successRate = (callers) -> (callers <= 12) ? 1 : 0;
		assertFewOfTheNextCallsFail(calls);
	}

	@Test
	void overloadIsFoundBeneathABackground() {
		Calls calls = serviceFor(20, 1);
		calls.successRate = (callers) -> (callers <= 20) ? 0.9 : 0;
		calls.runCalls(10_000, 100);
		assertThat(calls.failures).isLessThan(1200);
	}

	@ParameterizedTest
	@ValueSource(ints = { 20, 95, 2000 })
	void recoversSoonAfterAnOutage(int failedCalls) {
		Calls calls = new Calls(100);
		calls.failureTime = AT_ONCE;
		calls.runCalls(2000, 100);
		calls.successRate = (callers) -> 0;
		calls.runCalls(failedCalls, 100);
		calls.successRate = (callers) -> 1;
		calls.runCalls(800, 100);
		assertThat(calls.size()).isGreaterThan(80);
	}

	@ParameterizedTest
	@ValueSource(ints = { 3, 8, 11, 50 })
	void failuresOfOtherKindsNeverTakeItUnderTheBaseline(int inARow) {
		Calls calls = new Calls(MAX);
		calls.runCalls(12, 100);
		calls.successRate = (callers) -> 0;
		calls.runCalls(inARow, 100);
		calls.successRate = (callers) -> 1;
		calls.runCalls(200, 100);
		assertThat(calls.failures).isGreaterThanOrEqualTo(Math.min(inARow, 8));
		assertThat(calls.sizes).allMatch((size) -> size >= 8);
	}

	@Test
	void aKindThatAlwaysFailsKeepsBootsEightThreads() {
		Calls calls = serviceFor(0, 1);
		calls.refuses = false;
		calls.run(1000, (callers) -> 100);
		calls.sizes.clear();
		calls.runCalls(2000, 100);
		assertThat(calls.sizes).containsExactly(8);
	}

	@Test
	void refusalsThatCostNoTaskNeverTakeItUnderTheBaseline() {
		AdaptiveLimit limit = new AdaptiveLimit();
		limit.setBaseline(8);
		for (int round = 0; round < 100; round++) {
			List<Call> calls = Stream.generate(() -> limit.onStart(MAX, 0)).limit(8).toList();
			calls.forEach(limit::onRefusal);
			assertThat(limit.size(MAX)).isGreaterThanOrEqualTo(8);
			calls.forEach(limit::onCall);
			calls.forEach((call) -> limit.onEnd(call, true, 1, MAX, 0));
		}
	}

	@Test
	void runsOfRefusalsFromOneHostSoonStopSlowingTheOthers() {
		Calls calls = new Calls(MAX);
		calls.refuses = true;
		calls.failureTime = AT_ONCE;
		AtomicInteger count = new AtomicInteger();
		calls.successRate = (callers) -> (count.getAndIncrement() % 20 < 14) ? 0 : 1;
		calls.runCalls(300, 100);
		calls.sizes.clear();
		calls.runCalls(2000, 100);
		assertThat(calls.sizes).allMatch((size) -> size >= 8);
	}

	@Test
	void aRetryWaitsUntilFewerCallsAreInFlight() {
		AdaptiveLimit limit = new AdaptiveLimit();
		limit.setBaseline(8);
		Call first = limit.onStart(MAX, 0);
		IntStream.range(0, 7).forEach((i) -> limit.onStart(MAX, 0));
		Call refused = limit.onStart(MAX, 0);
		limit.onRefusal(refused);
		assertThat(limit.hasRoomForRetry()).isFalse();
		limit.onEnd(first, true, 1, MAX, 1);
		assertThat(limit.hasRoomForRetry()).isTrue();
		limit.onCall(refused);
		assertThat(limit.hasRoomForRetry()).isFalse();
	}

	@ParameterizedTest
	@CsvSource({ "5, true", "40, true", "67, true", "300, true", "40, false", "300, false" })
	void isBackWithinAFewRoundsOfAShortOutage(int failedCalls, boolean refuses) {
		Calls calls = new Calls(67);
		calls.refuses = refuses;
		calls.failureTime = AT_ONCE;
		calls.runCalls(2000, 100);
		calls.successRate = (callers) -> 0;
		calls.runCalls(failedCalls, 100);
		calls.successRate = (callers) -> 1;
		calls.run(800, (callers) -> 100);
		assertThat(calls.size()).isGreaterThan(50);
	}

	@ParameterizedTest
	@ValueSource(doubles = { 0.01, 0.05, 0.3 })
	void refusalsThatConcurrencyDoesNotCauseCostNothingBesideEightThreads(double rate) {
		Calls calls = new Calls(MAX);
		calls.refuses = true;
		calls.successRate = (callers) -> 1 - rate;
		assertThat(calls.run(60_000, (callers) -> 100)).isGreaterThan(8 * 600);
	}

}
