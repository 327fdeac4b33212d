package io.github.backpressure.internal.engine;

import java.time.Duration;

import io.github.backpressure.Hold;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueState;
import io.github.backpressure.QueueUsage;
import io.github.backpressure.constraint.Gate;

/** Reads the parts of a queue for its operator, at a cost that no backlog changes. */
final class Snapshots {

	private final Dispatcher queue;

	/** When the last timed entry that has started was submitted. */
	private volatile long lastStarted = Entry.UNTIMED;

	Snapshots(Dispatcher queue) {
		this.queue = queue;
	}

	void noteStarted(long submittedAt) {
		this.lastStarted = submittedAt;
	}

	QueueUsage usage() {
		QueueSettings settings = this.queue.settings();
		int used = this.queue.capacity.used();
		Hold hold = (this.queue.gate != null && used > 0 && !settings.observeOnly()) ? this.queue.gate.hold() : null;
		return new QueueUsage(used, settings.capacity(), this.queue.ledger.refused(), hold);
	}

	QueueSnapshot take() {
		QueueSettings settings = this.queue.settings();
		int used = this.queue.capacity.used();
		int running = Math.min(this.queue.crew.running(), used);
		int queued = used - running;
		Gate gate = this.queue.gate;
		Hold hold = (gate != null && (queued > 0 || settings.observeOnly())) ? gate.hold() : null;
		return new QueueSnapshot(this.queue.name(), settings, state(), queued, running,
				this.queue.crew.workers().size(), this.queue.capacity.notePeak(queued),
				(queued > 0) ? oldestAge() : Duration.ZERO, hold,
				this.queue.capacity.taken() + this.queue.ledger.slotless(), this.queue.ledger.blocked(),
				this.queue.capacity.waiting(), this.queue.ledger.blockedTime(), this.queue.ledger.outcomes(),
				this.queue.ledger.refusals(), (gate != null) ? gate.snapshot() : null, this.queue.shutdown.report(),
				(this.queue.owner != null) ? this.queue.owner.snapshot() : null);
	}

	private QueueState state() {
		if (this.queue.shutdown.isBegun()) {
			return (this.queue.shutdown.report() != null || this.queue.isTerminated()) ? QueueState.CLOSED
					: QueueState.DRAINING;
		}
		return this.queue.backlog.isPaused() ? QueueState.PAUSED : QueueState.RUNNING;
	}

	/**
	 * A head that is not in the timed sample is about as old as the last one that was.
	 */
	private Duration oldestAge() {
		long oldest = this.queue.backlog.oldestSubmission();
		long since = (oldest != Entry.UNTIMED) ? oldest : this.lastStarted;
		return (since != Entry.UNTIMED) ? Duration.ofNanos(Math.max(0, this.queue.nanoTime() - since)) : Duration.ZERO;
	}

}
