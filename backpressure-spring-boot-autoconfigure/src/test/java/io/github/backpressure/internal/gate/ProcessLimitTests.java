package io.github.backpressure.internal.gate;

import io.github.backpressure.Hold;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Fixture.Task;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.internal.gate.Fixture.MB;
import static org.assertj.core.api.Assertions.assertThat;

/** What threads beyond the baseline take, apart from what their tasks are charged. */
class ProcessLimitTests {

	private final Fixture fixture = new Fixture();

	private final Gate gate = this.fixture.gate;

	/** Starts tasks that wait with so many megabytes, until the gate holds one. */
	private int startAll(double megabytes) {
		int started = 0;
		for (Task task; (task = this.fixture.tryStart()) != null; started++) {
			task.allocate(megabytes).await(Wait.REPLY);
		}
		return started;
	}

	private double baseMegabytes() {
		Task task = this.fixture.start();
		task.end();
		return task.permit.task.queue.ledger.heap().base() / MB;
	}

	@Test
	void halfOfTheDirectMemoryKeepsAQueueToItsBaseline() {
		this.fixture.directMemoryLoad = 0.5;
		assertThat(startAll(0)).isEqualTo(8);
		assertThat(this.gate.hold()).extracting(Hold::resource, Hold::rule)
			.containsExactly("direct-memory", "process-limit");
		assertThat(this.gate.isHeldByMemory()).isTrue();
		this.fixture.directMemoryLoad = 0.4;
		assertThat(startAll(0)).isEqualTo(Fixture.WINDOW - 8);
	}

	@Test
	void tasksLeaveHalfOfTheOpenFiles() {
		this.fixture.maxOpenFiles = 88;
		assertThat(startAll(0)).isEqualTo(11);
		assertThat(this.gate.hold().resource()).isEqualTo("open-files");
	}

	@Test
	void aWorkerBeyondTheBaselineEndsWhileDirectMemoryIsShort() {
		assertThat(this.gate.keepsWorker(9, 0)).isTrue();
		this.fixture.directMemoryLoad = 0.6;
		assertThat(this.gate.keepsWorker(9, 0)).isFalse();
		assertThat(this.gate.keepsWorker(8, 0)).isTrue();
		Gate observing = this.fixture.gate("observing", QueueSettings.resourceConstraining().observeOnly(true));
		assertThat(observing.keepsWorker(9, 0)).isTrue();
	}

	@Test
	void whatWorkersMayKeepIsLiveUntilACollectionShowsOtherwise() {
		this.fixture.collect(100, true);
		this.fixture.uncollectedBytes = 600 * MB;
		for (int i = 0; i < 9; i++) {
			assertThat(this.gate.keepsWorker(20, 40 * MB)).isTrue();
		}
		assertThat(baseMegabytes()).isEqualTo(460);
		assertThat(this.gate.keepsWorker(20, 40 * MB)).as("past half the room").isFalse();
		assertThat(this.gate.keepsWorker(20, 0)).as("one that has its buffer").isTrue();
		this.fixture.collect(100, false);
		assertThat(baseMegabytes()).isEqualTo(100);
		assertThat(this.gate.keepsWorker(20, 40 * MB)).isTrue();
	}

	@Test
	void workersOfLightTasksStayBesideALargeCache() {
		this.fixture.collect(700, true);
		assertThat(this.gate.keepsWorker(400, 0.1 * MB)).isTrue();
	}

	@Test
	void workersKeepBuffersInHalfOfTheRoomThatALargeCacheLeaves() {
		this.fixture.collect(600, true);
		this.fixture.uncollectedBytes = 200 * MB;
		int kept = 0;
		while (kept < 100 && this.gate.keepsWorker(20, 10 * MB)) {
			kept++;
		}
		assertThat(kept).isEqualTo(10);
	}

	@Test
	void aHeapThatIsFullerThanTheChargesSayKeepsAQueueToItsBaseline() {
		this.fixture.collect(100, true);
		this.fixture.uncollectedBytes = 750 * MB;
		this.fixture.humongousBytes = 750 * MB;
		assertThat(startAll(10)).isEqualTo(8);
		assertThat(this.gate.hold().rule()).isEqualTo("heap");
		// The same bytes in eden are garbage.
		this.fixture.humongousBytes = 0;
		assertThat(startAll(10)).isEqualTo(Fixture.WINDOW - 8);
	}

}
