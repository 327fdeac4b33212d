package io.github.backpressure.internal.engine;

import java.util.Objects;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.Permit;

/**
 * Tells those who learn from entries how each went: the gate, a flight recording, the
 * deadline and the timing listeners.
 */
final class Observers {

	private final Dispatcher queue;

	private final @Nullable Gate gate;

	Observers(Dispatcher queue) {
		this.queue = queue;
		this.gate = queue.gate;
	}

	/** Returns how long ago an entry was submitted, or zero if it is not timed. */
	private long ageOf(Entry<?> entry) {
		return (entry.submittedAt != Entry.UNTIMED) ? Math.max(0, this.queue.nanoTime() - entry.submittedAt) : 0;
	}

	boolean isRecording() {
		return this.gate != null && this.gate.isRecording();
	}

	void recordUnstarted(Entry<?> entry, Outcome outcome) {
		if (isRecording()) {
			Objects.requireNonNull(this.gate).recordUnstarted(entry.profile(), outcome, ageOf(entry));
		}
	}

	/** Has the gate measure a run. If it cannot, it gets its permit back at once. */
	boolean measure(Entry<?> entry, Permit permit) {
		Gate gate = Objects.requireNonNull(this.gate);
		try {
			gate.start(permit, ageOf(entry), entry.parent != null);
			return true;
		}
		catch (Throwable ex) {
			// The entry has left the backlog, and must run all the same.
			giveBack(permit, false, false);
			return false;
		}
	}

	/** Returns a permit to the gate, whose failure must not cost a slot or a future. */
	void giveBack(Permit permit, boolean measured, boolean succeeded) {
		Gate gate = Objects.requireNonNull(this.gate);
		try {
			if (measured) {
				gate.finish(permit, succeeded);
			}
			else {
				gate.abandon(permit);
			}
		}
		catch (Throwable ex) {
			// In practice a full heap, which leaves no room to log it.
		}
	}

	/** Learns from a timed run, and tells the listeners. */
	void noteRun(Entry<?> entry, @Nullable Outcome outcome, long startedAt, long runNanos) {
		if (outcome == Outcome.COMPLETED) {
			this.queue.deadline.learn(entry, runNanos);
		}
		if (entry.submittedAt != Entry.UNTIMED) {
			this.queue.snapshots.noteStarted(entry.submittedAt);
			this.queue.ledger.time(Math.max(0, startedAt - entry.submittedAt), runNanos);
		}
	}

}
