package io.github.backpressure.replay;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.replay.Recording.RecordedQueue;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of a flight recording through a strategy on a virtual clock. What is not
 * set stays as it was recorded. An instance can be changed and run again, by one thread.
 */
public final class Replay {

	private final Recording recording;

	private final List<Consumer<QueueSettings.Builder>> changes = new ArrayList<>();

	private @Nullable String queue;

	private @Nullable String strategyName;

	private @Nullable ConstraintStrategyFactory strategy;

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
		this.queue = Objects.requireNonNull(name, "name");
		return this;
	}

	/** Sets the strategy, and its name in the report. */
	public Replay strategy(String name, ConstraintStrategyFactory strategy) {
		this.strategyName = Objects.requireNonNull(name, "name");
		this.strategy = Objects.requireNonNull(strategy, "strategy");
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
		this.changes.add(change);
		return this;
	}

	/**
	 * Runs the replay.
	 * @throws IllegalArgumentException if a setting is missing or cannot work
	 */
	public ReplayReport run() {
		RecordedQueue subject = subject();
		QueueSettings recorded = subject.settings.build();
		QueueSettings settings = changed(recorded);
		Playback playback = new Playback(this.recording);
		History replayed = playback.run(subject, settings, strategyOf(subject));
		Figures before = subject.history.figures(subject.strategy, recorded.thresholds());
		Figures after = replayed.figures(Objects.requireNonNullElse(this.strategyName, subject.strategy),
				settings.thresholds());
		return new ReplayReport(subject.name, before, after,
				Caveats.of(this.recording, subject, after, playback.peakHeap()),
				new Plot(subject.name, subject.history, before.strategy(), replayed, after.strategy()));
	}

	private RecordedQueue subject() {
		List<String> names = this.recording.tasks.stream().map(RecordedTask::queue).distinct().sorted().toList();
		if (this.queue == null && names.size() > 1) {
			throw new InvalidSettingException("queue", "must be set, as the recording has several: " + names);
		}
		if (this.queue != null && !names.contains(this.queue)) {
			throw new InvalidSettingException("queue", "is '" + this.queue + "', but the recording has " + names);
		}
		return this.recording.queue(Objects.requireNonNullElse(this.queue, names.get(0)));
	}

	private QueueSettings changed(QueueSettings recorded) {
		QueueSettings.Builder builder = recorded.toBuilder();
		this.changes.forEach((change) -> change.accept(builder));
		QueueSettings settings = builder.build();
		Set<String> known = new TreeSet<>(Set.of(Readings.CPU, Readings.HEAP));
		this.recording.queues.values().forEach((queue) -> known.addAll(queue.history.readings.keySet()));
		for (String resource : settings.thresholds().keySet()) {
			if (!known.contains(resource)) {
				throw new InvalidSettingException("thresholds." + resource,
						"names a resource that was not recorded; there are " + known);
			}
		}
		return settings;
	}

	private ConstraintStrategyFactory strategyOf(RecordedQueue subject) {
		ConstraintStrategyFactory strategy = (this.strategy != null) ? this.strategy
				: ConstraintStrategies.builtIn().get(subject.strategy);
		if (strategy == null) {
			throw new InvalidSettingException("strategy",
					"must be set, as the recorded one, '" + subject.strategy + "', is not built in");
		}
		return strategy;
	}

}
