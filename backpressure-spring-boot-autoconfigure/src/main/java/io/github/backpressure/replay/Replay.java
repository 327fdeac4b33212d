package io.github.backpressure.replay;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategyFactory;

/**
 * Runs the tasks of a flight recording through a strategy on a virtual clock. What is not
 * set stays as it was recorded. An instance can be changed and run again, by one thread.
 */
public final class Replay {

	private final Recording recording;

	private final ReplayPlan plan = new ReplayPlan();

	Replay(Recording recording) {
		this.recording = recording;
	}

	/** Runs the command line; {@code --help} describes it. */
	public static void main(String[] args) {
		System.exit(new ReplayCommand(System.out, System.err).run(List.of(args)));
	}

	/**
	 * Reads a recording of up to a million task and load events, and 24 hours.
	 * @throws IOException with the cause, if the file is no such recording
	 */
	public static Replay of(Path recording) throws IOException {
		return new Replay(new RecordingReader(recording, RecordingReader.MAX_EVENTS).read());
	}

	/** Chooses the queue to change and report on, where several ran tasks. */
	public Replay queue(String name) {
		this.plan.queue = Objects.requireNonNull(name, "name");
		return this;
	}

	/** Sets the strategy, and its name in the report. */
	public Replay strategy(String name, ConstraintStrategyFactory strategy) {
		this.plan.strategyName = Objects.requireNonNull(name, "name");
		this.plan.strategy = Objects.requireNonNull(strategy, "strategy");
		return this;
	}

	/** Sets the threshold of the CPU, the heap, or a resource that was recorded. */
	public Replay threshold(String resource, double load) {
		return change((settings) -> settings.threshold(resource, load));
	}

	/** Removes the threshold of a resource. */
	public Replay noThreshold(String resource) {
		return change((settings) -> settings.noThreshold(resource));
	}

	/** Sets how many tasks may always run, whatever the load. */
	public Replay minConcurrency(int minConcurrency) {
		return change((settings) -> settings.minConcurrency(minConcurrency));
	}

	/** Sets the most tasks that run at once. */
	public Replay maxConcurrency(int maxConcurrency) {
		return change((settings) -> settings.maxConcurrency(maxConcurrency));
	}

	private Replay change(Consumer<QueueSettings.Builder> change) {
		this.plan.changes.add(change);
		return this;
	}

	/**
	 * Runs the replay.
	 * @throws IllegalArgumentException if a setting is missing or cannot work
	 */
	public ReplayReport run() {
		return this.plan.run(this.recording);
	}

}
