package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.List;

import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.replay.Recording.RecordedQueue;
import io.github.backpressure.resource.Readings;

/** What a reader must know before trusting the figures of one replay. */
final class Caveats {

	private Caveats() {
	}

	static List<String> of(Recording recording, RecordedQueue subject, Figures replayed, double peakHeap) {
		List<String> notes = new ArrayList<>();
		int unfinished = subject.history.spans.size() - replayed.tasks();
		if (unfinished > 0) {
			notes.add("The replay gave up with " + unfinished + " of the tasks unfinished.");
		}
		if (peakHeap > 1) {
			notes.add("Live data reached " + Text.percent(peakHeap) + " of the heap, so a real JVM might run out.");
		}
		subject.unstartedByOutcome.forEach((outcome, count) -> notes
			.add("Submissions that never ran are not replayed: " + count + " " + outcome + "."));
		if (recording.tasks.stream().anyMatch((task) -> task.cpuNanos() < 0)) {
			notes.add("Tasks on virtual threads have no CPU time, and are replayed as waits.");
		}
		if (recording.tasks.stream().anyMatch((task) -> task.guardedNanos() > 0)) {
			notes.add("A task's guarded waits are replayed as one, and its other checkpoints are left out.");
		}
		if (subject.history.spans.stream().allMatch((span) -> span.waitNanos() == 0)) {
			notes.add("No waits were recorded, so each task is submitted when it really started.");
		}
		for (String resource : replayed.thresholds().keySet()) {
			if (resource.equals(Readings.CONNECTIONS)) {
				notes.add("Connections are not replayed: no task waits for one.");
			}
			else if (!resource.equals(Readings.CPU) && !resource.equals(Readings.HEAP)) {
				notes.add("The load of '" + resource + "' is played as recorded, and does not react to the tasks.");
			}
		}
		for (RecordedQueue other : recording.queues.values()) {
			if (!other.name.equals(subject.name) && !ConstraintStrategies.builtIn().containsKey(other.strategy)) {
				notes.add("Queue '%s' runs beside it under the default strategy, in place of '%s'."
					.formatted(other.name, other.strategy));
			}
		}
		return List.copyOf(notes);
	}

}
