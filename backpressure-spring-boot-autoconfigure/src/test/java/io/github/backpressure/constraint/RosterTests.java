package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

import io.github.backpressure.resource.Machine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class RosterTests {

	private final Fixture fixture = new Fixture();

	private final Roster roster = new Roster(List.of());

	private final List<TrackedTask> tasks = new ArrayList<>();

	@ParameterizedTest
	@ValueSource(longs = { 1, 2, 3 })
	void carriedSumsStayRightWhileTasksStartBlockGrowAndEnd(long seed) {
		Random random = new Random(seed);
		List<Gate> gates = List.of(this.fixture.gate, this.fixture.gate("other"));
		for (int step = 0; step < 3000; step++) {
			Gate gate = gates.get(random.nextInt(2));
			switch (this.tasks.isEmpty() ? 0 : random.nextInt(5)) {
				case 0 -> start(gate, random.nextInt(1, 1000));
				case 1 -> this.roster.remove(this.tasks.remove(random.nextInt(this.tasks.size())));
				case 2 -> pick(this.roster.wakeAll(), random).allocated += random.nextInt(1000);
				default -> this.roster.awake().forEach((task) -> task.busy &= random.nextBoolean());
			}
			assertSums(gate);
		}
	}

	private void start(Gate gate, int size) {
		TrackedTask task = this.fixture.task(gate, Fixture.kindOf(size, 0), Load.NONE.withCores(size / 1000.0));
		this.tasks.add(task);
		this.roster.add(task);
	}

	private static TrackedTask pick(List<TrackedTask> tasks, Random random) {
		return tasks.get(random.nextInt(tasks.size()));
	}

	private void assertSums(Gate gate) {
		Outlook outlook = this.roster.outlook(gate, Machine.system(), 0, 0, 0);
		List<TrackedTask> own = this.tasks.stream().filter((task) -> task.gate == gate).toList();
		assertThat(this.roster.running()).hasSameSizeAs(this.tasks).containsAll(this.tasks);
		assertThat(outlook.reservedBytes()).isEqualTo(bytesOf(this.tasks));
		assertThat(outlook.knownBytes()).isEqualTo(bytesOf(this.tasks));
		assertThat(outlook.ownBytes()).isEqualTo(bytesOf(own));
		assertThat(outlook.busyCores()).isCloseTo(coresOf(this.tasks), within(1e-9));
		assertThat(outlook.ownCores()).isCloseTo(coresOf(own), within(1e-9));
	}

	private static double bytesOf(List<TrackedTask> tasks) {
		return tasks.stream().mapToDouble((task) -> Math.max(task.kind.bytes, (double) task.allocated)).sum();
	}

	private static double coresOf(List<TrackedTask> tasks) {
		return tasks.stream().mapToDouble((task) -> task.stated().cores()).sum();
	}

}
