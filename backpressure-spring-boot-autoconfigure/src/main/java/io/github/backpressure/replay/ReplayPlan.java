package io.github.backpressure.replay;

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

/** What is to differ from a recording, as the API or the command line has set it. */
final class ReplayPlan {

	final List<Consumer<QueueSettings.Builder>> changes = new ArrayList<>();

	@Nullable String queue;

	@Nullable String strategyName;

	@Nullable ConstraintStrategyFactory strategy;

	ReplayReport run(Recording recording) {
		RecordedQueue subject = subject(recording);
		QueueSettings recorded = subject.settings.build();
		QueueSettings settings = changed(recorded, recording);
		Playback playback = new Playback(recording);
		History replayed = playback.run(subject, settings, strategyOf(subject));
		Figures before = subject.history.figures(subject.strategy, recorded.thresholds());
		Figures after = replayed.figures(Objects.requireNonNullElse(this.strategyName, subject.strategy),
				settings.thresholds());
		return new ReplayReport(subject.name, before, after, Caveats.of(recording, subject, after, playback.peakHeap()),
				new Plot(subject.name, subject.history, before.strategy(), replayed, after.strategy()));
	}

	private RecordedQueue subject(Recording recording) {
		List<String> names = recording.tasks.stream().map(RecordedTask::queue).distinct().sorted().toList();
		if (this.queue == null && names.size() > 1) {
			throw new InvalidSettingException("queue", "must be set, as the recording has several: " + names);
		}
		if (this.queue != null && !names.contains(this.queue)) {
			throw new InvalidSettingException("queue", "is '" + this.queue + "', but the recording has " + names);
		}
		return recording.queue(Objects.requireNonNullElse(this.queue, names.get(0)));
	}

	private QueueSettings changed(QueueSettings recorded, Recording recording) {
		QueueSettings.Builder builder = recorded.toBuilder();
		this.changes.forEach((change) -> change.accept(builder));
		QueueSettings settings = builder.build();
		Set<String> known = new TreeSet<>(Set.of(Readings.CPU, Readings.HEAP));
		recording.queues.values().forEach((queue) -> known.addAll(queue.history.readings.keySet()));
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
