package io.github.backpressure.constraint;

import java.util.Map;
import java.util.Set;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.resource.Readings;
import io.github.backpressure.resource.ResourceSampler;

/**
 * The inputs of a single rule, made by hand, for a heap of 1,000 bytes and four cores.
 */
final class Fixture {

	static final long MS = 1_000_000;

	final Admission admission = Admission.builder(ResourceSampler.builder().build())
		.tracker(TaskTracker.create())
		.build();

	final Gate gate = gate("queue");

	Gate gate(String name) {
		return this.admission.gate(name, QueueSettings.resourceConstraining().build(), "test",
				(context) -> (head, conditions) -> null);
	}

	TrackedTask task(Kind kind, Load load) {
		return task(this.gate, kind, load);
	}

	TrackedTask task(Gate gate, Kind kind, Load load) {
		return new TrackedTask(gate, new TaskProfile("kind", 0, load), kind, load, Thread.currentThread());
	}

	static Kind kindOf(long bytes, long lateBytes) {
		Kind kind = new Kind();
		kind.learn(new Usage(10 * MS, MS, bytes, lateBytes, 0, 0, 0));
		return kind;
	}

	static Outlook cpu(double busyCores, double ownCores, long blockingSoonNanos) {
		return new Outlook(4, busyCores, 0, ownCores, 1000, 0, 0, 0, 0, 0, blockingSoonNanos);
	}

	static Outlook heap(double base, double reserved, double unseen) {
		return new Outlook(4, 0, 0, 0, 1000, base, reserved, reserved, reserved, unseen, -1);
	}

	static Outlook guessedHeap(double base, double reserved) {
		return new Outlook(4, 0, 0, 0, 1000, base, reserved, 0, reserved, 0, -1);
	}

	static Conditions db(long now, double load, int running) {
		Map<String, Double> loads = Map.of("db", load);
		return new Conditions(now, new Readings(now, loads, loads, Set.of()), Map.of("db", 0.8), running, 256);
	}

}
