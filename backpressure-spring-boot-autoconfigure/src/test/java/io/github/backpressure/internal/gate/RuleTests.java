package io.github.backpressure.internal.gate;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Fixture.Task;
import io.github.backpressure.internal.support.KindTable;
import io.github.backpressure.resource.Readings;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.internal.gate.Fixture.MS;
import static org.assertj.core.api.Assertions.assertThat;

/** Each rule alone, with the time passed in. */
class RuleTests {

	private final Fixture fixture = new Fixture();

	private MeteredTask head() {
		return this.fixture.start().permit.task;
	}

	private Permit tryAcquire(Gate gate, Load load) {
		return gate.tryAcquire(new TaskProfile("job", 0, load));
	}

	private static Conditions db(long now, double load, int running) {
		Map<String, Double> loads = Map.of("db", load);
		return new Conditions(now, new Readings(now, loads, loads, Set.of()), Map.of("db", 0.8), running, 256);
	}

	@Test
	void theCpuRuleHoldsAtTheThresholdAndLooksAgainSoonForBlockingWork() {
		this.fixture.tryStart();
		Task second = this.fixture.tryStart();
		assertThat(this.fixture.tryStart()).isNull();
		assertThat(this.fixture.gate.hold().rule()).isEqualTo("cpu");
		assertThat(this.fixture.gate.recheckNanos()).isLessThan(MS);
		this.fixture.look(100);
		assertThat(this.fixture.tryStart()).isNull();
		assertThat(this.fixture.gate.recheckNanos()).isEqualTo(5 * MS);
		second.block();
		assertThat(this.fixture.tryStart()).isNotNull();
	}

	@Test
	void theCpuRuleWaitsForRoomForDeclaredCores() {
		Task running = this.fixture.start();
		assertThat(tryAcquire(this.fixture.gate, Load.NONE.withCores(2))).isNull();
		running.end();
		assertThat(tryAcquire(this.fixture.gate, Load.NONE.withCores(2))).isNotNull();
	}

	@Test
	void aQueueYieldsToOneWithLessUntilThatClaimLapses() {
		Gate other = this.fixture.gate("other", QueueSettings.resourceConstraining());
		this.fixture.start();
		Task second = this.fixture.start();
		assertThat(tryAcquire(other, null)).isNull();
		second.end();
		assertThat(this.fixture.tryStart()).isNull();
		assertThat(this.fixture.gate.hold().rule()).isEqualTo("fair-share");
		this.fixture.look(100);
		assertThat(this.fixture.tryStart()).isNotNull();
	}

	@Test
	void theTablesOfQueuesWithEverNewNamesAreBounded() {
		Gates gates = this.fixture.gates;
		Kinds first = gates.kinds("first");
		assertThat(gates.kinds("first")).isSameAs(first);
		for (int i = 0; i < Gates.MAX_QUEUES; i++) {
			gates.kinds("queue" + i);
		}
		assertThat(gates.kinds("first")).isNotSameAs(first);
	}

	@Test
	void aResourceReopensOnlyWellUnderItsThreshold() {
		ThresholdRule rule = new ThresholdRule(ResourceModel::new);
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
