package io.github.backpressure.internal.engine;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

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

	private final Queue<Notice> notices = new ConcurrentLinkedQueue<>();

	private final Runnable deliverNotices = this::deliverNotices;

	private final AtomicInteger unannounced = new AtomicInteger();

	/** Confined to the keeper's thread, as is the time since which it has been first. */
	private @Nullable Notice first;

	private long firstSince;

	Discards(Dispatcher queue) {
		this.queue = queue;
	}

	/**
	 * Discards the entry if it still waits; no reason means a cancellation. The caller
	 * must {@link #announce}.
	 */
	boolean discard(Entry<?> entry, Outcome outcome, @Nullable RefusalReason reason) {
		beginAnnouncing();
		if (!entry.claim(outcome)) {
			endAnnouncing();
			return false;
		}
		this.queue.release(outcome);
		post(entry, outcome, reason);
		return true;
	}

	/**
	 * Discards and announces the oldest entries that pass the test; false if none does.
	 */
	boolean discardWhile(Predicate<Entry<?>> test, Outcome outcome, RefusalReason reason) {
		boolean any = false;
		try {
			for (Entry<?> entry; (entry = this.queue.backlog.pollDiscardable(test)) != null;) {
				any |= discard(entry, outcome, reason);
			}
		}
		finally {
			if (any) {
				announce();
			}
		}
		return any;
	}

	/** Interrupts the entry if it still runs. The caller must {@link #announce}. */
	void abortRunning(Entry<?> entry) {
		beginAnnouncing();
		if (entry.overrule(Outcome.ABORTED, true)) {
			post(entry, Outcome.ABORTED, RefusalReason.ABORTED);
		}
		else {
			endAnnouncing();
		}
	}

	private void post(Entry<?> entry, Outcome outcome, @Nullable RefusalReason reason) {
		if (reason != null) {
			this.queue.refusals.count(reason);
		}
		while (true) {
			try {
				this.notices.add(new Notice(entry, outcome, reason));
				return;
			}
			catch (OutOfMemoryError ex) {
				SharedScheduler.awaitMemory(ex, 0);
			}
		}
	}

	/** Has the futures of what has been discarded ended, in order. */
	void announce() {
		if (!this.notices.isEmpty()) {
			this.queue.keeper.wakeWithin(Watchdog.SLOW);
			if (!SharedScheduler.tryAside(this.deliverNotices)) {
				deliverNotices();
			}
		}
	}

	private void deliverNotices() {
		for (Notice notice; (notice = this.notices.poll()) != null;) {
			try {
				notice.entry().announceDiscard(notice.outcome(), notice.reason());
			}
			catch (Throwable ex) {
				logger.log(Level.ERROR, "Queue '" + this.queue.name() + "' could not report a discarded task", ex);
			}
			finally {
				endAnnouncing();
			}
		}
	}

	/**
	 * Adds a thread if a stage blocks, perhaps on a future that is later in line.
	 * @return whether any future is still to be ended
	 */
	@SuppressWarnings("ReferenceEquality")
	boolean tend(long now) {
		Notice first = this.notices.peek();
		if (first != this.first) {
			this.first = first;
			this.firstSince = now;
		}
		else if (first != null && now - this.firstSince >= Watchdog.SLOW) {
			SharedScheduler.tryAside(this.deliverNotices);
		}
		return first != null;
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

	private record Notice(Entry<?> entry, Outcome outcome, @Nullable RefusalReason reason) {
	}

}
