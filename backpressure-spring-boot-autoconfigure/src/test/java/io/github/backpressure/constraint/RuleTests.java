package io.github.backpressure.constraint;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.internal.KindTable;
import io.github.backpressure.resource.Readings;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.constraint.Fixture.MS;
import static org.assertj.core.api.Assertions.assertThat;

/** Each rule alone, with the time passed in. */
class RuleTests {

	private static final Readings NO_READINGS = new Readings(0, Map.of(), Map.of(), Set.of());

	private final Fixture fixture = new Fixture();

	private final Fairness fairness = new Fairness();

	private final GatedQueue queue = new GatedQueue("queue", new Kinds(),
			QueueSettings.resourceConstraining().minConcurrency(0).build());

	private MeteredTask head() {
		return head(this.queue, Load.NONE);
	}

	private static MeteredTask head(GatedQueue queue, Load load) {
		return new MeteredTask(queue, new TaskProfile("kind", 0, load), new Kind(), load, Thread.currentThread());
	}

	/** Returns a forecast for four cores. */
	private static LoadForecast cpu(double busyCores, double ownCores, long blockingSoonNanos) {
		return new LoadForecast(4, busyCores, 0, ownCores, 1000, 0, 0, 0, blockingSoonNanos);
	}

	private static Conditions db(long now, double load, int running) {
		Map<String, Double> loads = Map.of("db", load);
		return new Conditions(now, new Readings(now, loads, loads, Set.of()), Map.of("db", 0.8), running, 256);
	}

	@Test
	void theCpuRuleHoldsAtTheThresholdAndLooksAgainSoonForBlockingWork() {
		CpuRule rule = new CpuRule(this.fairness);
		assertThat(rule.judge(head(), cpu(3.5, 3, -1), 0.9, NO_READINGS, 0)).isNull();
		assertThat(rule.judge(head(), cpu(3.7, 3, -1), 0.9, NO_READINGS, 0).recheck()).isEqualTo(Duration.ofMillis(5));
		assertThat(rule.judge(head(), cpu(3.7, 3, 0), 0.9, NO_READINGS, 0).recheck()).isLessThan(Duration.ofMillis(1));
	}

	@Test
	void theCpuRuleWaitsForRoomForDeclaredCores() {
		CpuRule rule = new CpuRule(this.fairness);
		MeteredTask parallel = head(this.queue, Load.NONE.withCores(2));
		assertThat(rule.judge(parallel, cpu(3, 3, -1), 0.9, NO_READINGS, 0)).isNotNull();
		assertThat(rule.judge(parallel, cpu(2, 2, -1), 0.9, NO_READINGS, 0)).isNull();
	}

	@Test
	void theCpuRuleAllowsOneMoreTaskWhileReadingsShowRoom() {
		CpuRule rule = new CpuRule(this.fairness);
		for (long now = 0; now <= 250 * MS; now += 50 * MS) {
			assertThat(rule.judge(head(), cpu(4, 4, -1), 0.9, cpuReading(0, 0.7), now)).isNotNull();
		}
		assertThat(rule.judge(head(), cpu(4, 4, -1), 0.9, cpuReading(250 * MS, 0.7), 260 * MS)).isNull();
		assertThat(rule.judge(head(), cpu(5, 5, -1), 0.9, cpuReading(250 * MS, 0.7), 270 * MS)).isNotNull();
		assertThat(rule.judge(head(), cpu(4, 4, -1), 0.9, cpuReading(280 * MS, 0.97), 280 * MS)).isNotNull();
	}

	private static Readings cpuReading(long now, double load) {
		return new Readings(now, Map.of("cpu", load), Map.of("cpu", load), Set.of());
	}

	@Test
	void aQueueYieldsToOneWithLessUntilThatClaimLapses() {
		CpuRule rule = new CpuRule(this.fairness);
		MeteredTask other = head(
				new GatedQueue("other", new Kinds(), QueueSettings.resourceConstraining().minConcurrency(0).build()),
				Load.NONE);
		assertThat(rule.judge(other, cpu(4, 1, -1), 0.9, NO_READINGS, 0).rule()).isEqualTo("cpu");
		assertThat(rule.judge(head(), cpu(3, 2, -1), 0.9, NO_READINGS, MS).rule()).isEqualTo("fair-share");
		assertThat(rule.judge(head(), cpu(3, 1, -1), 0.9, NO_READINGS, MS)).isNull();
		assertThat(rule.judge(head(), cpu(3, 2, -1), 0.9, NO_READINGS, 100 * MS)).isNull();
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
	void aResourceReopensOnlyWellUnderItsThreshold() {
		ThresholdRule rule = new ThresholdRule(new ResourceModels());
		assertThat(rule.judge(head(), db(0, 0.79, 0))).isNull();
		assertThat(rule.judge(head(), db(1, 0.81, 0)).resource()).isEqualTo("db");
		assertThat(rule.judge(head(), db(2, 0.79, 0))).isNotNull();
		assertThat(rule.judge(head(), db(3, 0.75, 0))).isNull();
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
	void kindsPastTheTablesBoundAreLearnedTogetherUntilOthersGoIdle() {
		Kinds kinds = new Kinds();
		Kind running = kinds.get("running", 0);
		running.running.set(1);
		for (int i = 0; i < 3 * KindTable.MAX_KINDS; i++) {
			kinds.get("kind" + i, 0);
		}
		assertThat(kinds.snapshot(8, 256)).hasSize(KindTable.MAX_KINDS + 1).containsKey(KindTable.OTHERS);
		kinds.get("new", TimeUnit.HOURS.toNanos(1));
		assertThat(kinds.snapshot(8, 256)).containsOnlyKeys("running", "new");
	}

}
