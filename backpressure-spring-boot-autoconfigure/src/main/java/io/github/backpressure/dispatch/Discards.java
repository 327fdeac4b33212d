package io.github.backpressure.dispatch;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * Ends entries on the queue's own initiative. Slots and counts are settled at once. The
 * futures are ended on a spare thread, because their dependent stages may take any time.
 */
final class Discards {

	private static final Logger logger = System.getLogger(Discards.class.getName());

	private final Dispatcher queue;

	private final AtomicInteger unannounced = new AtomicInteger();

	Discards(Dispatcher queue) {
		this.queue = queue;
	}

	/** Discards those of the entries that still wait; no reason means a cancellation. */
	void discard(List<Entry<?>> entries, Outcome outcome, @Nullable RefusalReason reason) {
		beginAnnouncing();
		List<Entry<?>> claimed = new ArrayList<>(entries.size());
		for (Entry<?> entry : entries) {
			if (entry.claim(outcome)) {
				claimed.add(entry);
				this.queue.release(outcome);
			}
		}
		announce(claimed, outcome, reason);
	}

	/** Interrupts those of the entries that still run, and ends their futures. */
	void abortRunning(List<Entry<?>> entries) {
		beginAnnouncing();
		List<Entry<?>> overruled = new ArrayList<>(entries);
		overruled.removeIf((entry) -> !entry.overrule(Outcome.ABORTED, true));
		announce(overruled, Outcome.ABORTED, RefusalReason.ABORTED);
	}

	private void announce(List<Entry<?>> entries, Outcome outcome, @Nullable RefusalReason reason) {
		if (entries.isEmpty()) {
			endAnnouncing();
			return;
		}
		if (reason != null) {
			this.queue.refusals.count(reason, entries.size());
		}
		Chores.runAside(() -> {
			for (Entry<?> entry : entries) {
				try {
					entry.announce(outcome, null, (reason != null) ? entry.failureFor(reason) : new Entry.Cancelled());
				}
				catch (Throwable ex) {
					logger.log(Level.ERROR, "Queue '" + this.queue.name() + "' could not report a discarded task", ex);
				}
			}
			endAnnouncing();
		});
	}

	/** Keeps a shutdown waiting until the entries about to be ended are announced. */
	void beginAnnouncing() {
		this.unannounced.incrementAndGet();
	}

	void endAnnouncing() {
		this.unannounced.decrementAndGet();
	}

	/** Returns whether every discarded entry's future and dependent stages have ended. */
	boolean isAtRest() {
		return this.unannounced.get() == 0;
	}

}
