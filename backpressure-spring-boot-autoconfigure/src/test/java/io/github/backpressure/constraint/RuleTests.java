package io.github.backpressure.constraint;

import java.time.Duration;
import java.util.Map;
import java.util.Set;

import io.github.backpressure.resource.Readings;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.constraint.Fixture.MS;
import static io.github.backpressure.constraint.Fixture.cpu;
import static io.github.backpressure.constraint.Fixture.db;
import static io.github.backpressure.constraint.Fixture.guessedHeap;
import static io.github.backpressure.constraint.Fixture.heap;
import static io.github.backpressure.constraint.Fixture.kindOf;
import static org.assertj.core.api.Assertions.assertThat;

/** Each rule alone, with the time passed in. */
class RuleTests {

	private static final Readings NO_READINGS = new Readings(0, Map.of(), Map.of(), Set.of());

	private final Fixture fixture = new Fixture();

	private final Fairness fairness = new Fairness();

	private TrackedTask needing(long bytes) {
		return this.fixture.task(kindOf(bytes, 0), Load.NONE);
	}

	@Test
	void theCpuRuleHoldsAtTheThresholdAndLooksAgainSoonForBlockingWork() {
		CpuRule rule = new CpuRule(this.fairness);
		assertThat(rule.judge(needing(0), cpu(3.5, 3, -1), 0.9, NO_READINGS, 0)).isNull();
		assertThat(rule.judge(needing(0), cpu(3.7, 3, -1), 0.9, NO_READINGS, 0).recheck())
			.isEqualTo(Duration.ofMillis(5));
		assertThat(rule.judge(needing(0), cpu(3.7, 3, 0), 0.9, NO_READINGS, 0).recheck())
			.isLessThan(Duration.ofMillis(1));
	}

	@Test
	void theCpuRuleWaitsForRoomForDeclaredCores() {
		CpuRule rule = new CpuRule(this.fairness);
		TrackedTask parallel = this.fixture.task(new Kind(), Load.NONE.withCores(2));
		assertThat(rule.judge(parallel, cpu(3, 3, -1), 0.9, NO_READINGS, 0)).isNotNull();
		assertThat(rule.judge(parallel, cpu(2, 2, -1), 0.9, NO_READINGS, 0)).isNull();
	}

	@Test
	void theCpuRuleAllowsOneMoreTaskWhileReadingsShowRoom() {
		CpuRule rule = new CpuRule(this.fairness);
		for (long now = 0; now <= 250 * MS; now += 50 * MS) {
			assertThat(rule.judge(needing(0), cpu(4, 4, -1), 0.9, cpuReading(0, 0.7), now)).isNotNull();
		}
		assertThat(rule.judge(needing(0), cpu(4, 4, -1), 0.9, cpuReading(250 * MS, 0.7), 260 * MS)).isNull();
		assertThat(rule.judge(needing(0), cpu(5, 5, -1), 0.9, cpuReading(250 * MS, 0.7), 270 * MS)).isNotNull();
		assertThat(rule.judge(needing(0), cpu(4, 4, -1), 0.9, cpuReading(280 * MS, 0.97), 280 * MS)).isNotNull();
	}

	private static Readings cpuReading(long now, double load) {
		return new Readings(now, Map.of("cpu", load), Map.of("cpu", load), Set.of());
	}

	@Test
	void aQueueYieldsToOneWithLessUntilThatClaimLapses() {
		CpuRule rule = new CpuRule(this.fairness);
		TrackedTask other = this.fixture.task(this.fixture.gate("other"), new Kind(), Load.NONE);
		assertThat(rule.judge(other, cpu(4, 1, -1), 0.9, NO_READINGS, 0).rule()).isEqualTo("cpu");
		assertThat(rule.judge(needing(0), cpu(3, 2, -1), 0.9, NO_READINGS, MS).rule()).isEqualTo("fair-share");
		assertThat(rule.judge(needing(0), cpu(3, 1, -1), 0.9, NO_READINGS, MS)).isNull();
		assertThat(rule.judge(needing(0), cpu(3, 2, -1), 0.9, NO_READINGS, 100 * MS)).isNull();
	}

	@Test
	void theHeapRuleAddsBaseRunningAndHead() {
		HeapRule rule = new HeapRule(this.fixture.admission.budget);
		assertThat(rule.judge(needing(100), heap(200, 500, 0), 0.8, 0)).isNull();
		assertThat(rule.judge(needing(101), heap(200, 500, 0), 0.8, 0).load()).isEqualTo(0.801);
		assertThat(rule.judge(needing(100), heap(200, 500, 101), 0.8, 0).rule()).isEqualTo("pacing");
	}

	@Test
	void theHeapRuleKeepsALittleRoomOverAFullBase() {
		HeapRule rule = new HeapRule(this.fixture.admission.budget);
		assertThat(rule.judge(needing(10), heap(950, 30, 0), 0.8, 0)).isNull();
		assertThat(rule.judge(needing(30), heap(950, 30, 0), 0.8, 0)).isNotNull();
	}

	@Test
	void guessesMayTakeTheThresholdsPartOfWhatIsFreeUpToTheCeiling() {
		HeapRule rule = new HeapRule(this.fixture.admission.budget);
		assertThat(rule.judge(needing(1), guessedHeap(400, 478), 0.8, 0)).isNull();
		assertThat(rule.judge(needing(1), guessedHeap(400, 480), 0.8, 0)).isNotNull();
		assertThat(rule.judge(needing(1), guessedHeap(700, 198), 0.8, 0)).isNull();
		assertThat(rule.judge(needing(1), guessedHeap(700, 200), 0.8, 0)).isNotNull();
	}

	@Test
	void aHeadThatAllocatesLateCountsOnTasksThatAreDueToEndByThen() {
		Kind late = new Kind();
		late.learn(new Usage(100 * MS, MS, 100, 100, 40 * MS, 0, 0));
		TrackedTask running = this.fixture.task(late, Load.NONE);
		running.started = true;
		running.knownBytes = 200;
		this.fixture.admission.budget.tracker.add(running);
		HeapRule rule = new HeapRule(this.fixture.admission.budget);
		TrackedTask head = this.fixture.task(late, Load.NONE);
		Outlook full = heap(50, 700, 0);
		assertThat(rule.judge(head, full, 0.8, 59 * MS)).as("too early").isNotNull();
		assertThat(rule.judge(head, full, 0.8, 61 * MS)).isNull();
		assertThat(rule.judge(head, full, 0.8, 141 * MS)).as("stalled").isNotNull();
		assertThat(rule.judge(head, heap(50, 760, 0), 0.8, 61 * MS)).as("past the ceiling").isNotNull();
		assertThat(rule.judge(needing(100), full, 0.8, 61 * MS)).as("allocates at once").isNotNull();
		assertThat(rule.judge(this.fixture.task(late, Load.NONE.withHeapBytes(100)), full, 0.8, 61 * MS)).as("declared")
			.isNotNull();
	}

	@Test
	void aHeadLargerThanTheBudgetStartsAlone() {
		HeapRule rule = new HeapRule(this.fixture.admission.budget);
		assertThat(rule.judge(needing(900), heap(50, 1, 0), 0.8, 0)).isNotNull();
		assertThat(rule.judge(needing(900), heap(50, 0, 0), 0.8, 0)).isNull();
	}

	@Test
	void theChargeIsAGuessThenTheAverageUnlessItIsDeclared() {
		TrackedTask unknown = this.fixture.task(new Kind(), Load.NONE);
		assertThat(HeapCharge.guess(unknown, 1000, 0)).isEqualTo(250);
		unknown.started = true;
		assertThat(HeapCharge.guess(unknown, 1000, 1000 * MS)).isEqualTo(50);
		assertThat(HeapCharge.guess(needing(7), 1000, 0)).isZero();
		assertThat(HeapCharge.evidence(needing(7))).isEqualTo(7);
		TrackedTask declared = this.fixture.task(kindOf(7, 7), Load.NONE.withHeapBytes(3));
		assertThat(HeapCharge.guess(declared, 1000, 0)).isZero();
		assertThat(HeapCharge.evidence(declared)).isEqualTo(3);
	}

	@Test
	void lateAllocationIsChargedWithRoomToGrow() {
		assertThat(HeapCharge.guess(this.fixture.task(kindOf(1, 1), Load.NONE), 1000, 0)).isEqualTo(32);
		assertThat(HeapCharge.guess(this.fixture.task(kindOf(10, 10), Load.NONE), 1000, 0)).isEqualTo(62.5);
	}

	@Test
	void theWindowRuleHoldsAKindAtItsWindowAndWidensForTasksThatNeverEnd() {
		TrackedTask head = this.fixture.task(new Kind(), Load.NONE);
		head.kind.running.set(16);
		assertThat(WindowRule.judge(head, 4, 1024, 0).threshold()).isEqualTo(16);
		assertThat(WindowRule.judge(head, 4, 1024, 1999 * MS)).isNotNull();
		assertThat(WindowRule.judge(head, 4, 1024, 2000 * MS)).isNull();
	}

	@Test
	void theTablesOfQueuesWithEverNewNamesAreBounded() {
		Admission admission = this.fixture.admission;
		Kinds first = admission.kinds("first");
		assertThat(admission.kinds("first")).isSameAs(first);
		for (int i = 0; i < Admission.MAX_QUEUES; i++) {
			admission.kinds("queue" + i);
		}
		assertThat(admission.kinds("first")).isNotSameAs(first);
	}

	@Test
	void oneLightTaskAtATimeEscapesAfterASecond() {
		EscapeRule rule = new EscapeRule();
		TrackedTask light = needing(10);
		assertThat(rule.allows(light, heap(700, 200, 0), 1, 0)).isFalse();
		assertThat(rule.allows(needing(200), heap(700, 200, 0), 1, 1000 * MS)).isFalse();
		assertThat(rule.allows(light, heap(700, 200, 0), 1, 1000 * MS)).isTrue();
		light.started = true;
		assertThat(rule.allows(needing(10), heap(700, 200, 0), 2, 1000 * MS)).isFalse();
		assertThat(rule.allows(needing(10), heap(700, 200, 0), 2, 9000 * MS)).isFalse();
		light.released = true;
		assertThat(rule.allows(needing(10), heap(700, 200, 0), 2, 9000 * MS)).isTrue();
	}

	@Test
	void aResourceReopensOnlyWellUnderItsThreshold() {
		ThresholdRule rule = new ThresholdRule(this.fixture.admission);
		assertThat(rule.judge(needing(0), db(0, 0.79, 0))).isNull();
		assertThat(rule.judge(needing(0), db(1, 0.81, 0)).resource()).isEqualTo("db");
		assertThat(rule.judge(needing(0), db(2, 0.79, 0))).isNotNull();
		assertThat(rule.judge(needing(0), db(3, 0.75, 0))).isNull();
	}

	@Test
	void theRampGrowsByHalfWithEachSample() {
		Ramp ramp = new Ramp(4);
		assertThat(ramp.judge(db(0, 0, 3))).isNull();
		assertThat(ramp.judge(db(0, 0, 4))).isNotNull();
		assertThat(ramp.judge(db(1, 0, 5))).isNull();
		assertThat(ramp.judge(db(1, 0, 6)).threshold()).isEqualTo(6);
	}

	@Test
	void theTableOfKindsIsBoundedAndKeepsWhatIsInUse() {
		Kinds kinds = new Kinds();
		Kind running = kinds.get("running");
		running.running.set(1);
		for (int i = 0; i < 3 * Kinds.MAX_SIZE; i++) {
			kinds.get("kind" + i);
		}
		assertThat(kinds.snapshot(256)).hasSize(Kinds.MAX_SIZE);
		assertThat(kinds.get("running")).isSameAs(running);
	}

}
