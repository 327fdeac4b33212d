package io.github.backpressure.internal.engine;

import java.lang.System.Logger.Level;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalFactory;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/** Counts, words and logs a queue's refusals, and words and logs its timeouts. */
final class Refusals {

	final String queue;

	private final RefusalFactory factory;

	private final Ledger ledger;

	private final RateLimitedLogger log = RateLimitedLogger.nowAndThen(Refusals.class);

	private final RateLimitedLogger timeouts = RateLimitedLogger.nowAndThen(Refusals.class);

	/** The last timeout that was set, as it appears in a message. */
	private volatile String timeout = "";

	private volatile Map<RefusalReason, Message> messages = Map.of();

	private volatile @Nullable RejectedExecutionException aborted;

	Refusals(String queue, RefusalFactory factory, Ledger ledger) {
		this.queue = queue;
		this.factory = factory;
		this.ledger = ledger;
	}

	/**
	 * Words the messages ahead, since refusals come when there is least time and memory
	 * to spare.
	 */
	void configure(QueueSettings settings) {
		Map<RefusalReason, Message> messages = new EnumMap<>(RefusalReason.class);
		for (RefusalReason reason : RefusalReason.values()) {
			String text = "Queue '" + this.queue + "' " + explain(reason, settings);
			messages.put(reason,
					new Message(text, () -> text + "; " + this.ledger.refused() + " refused or discarded so far"));
		}
		this.messages = messages;
		if (settings.timeout() != null) {
			this.timeout = settings.timeout().toMillis() + " ms";
		}
	}

	private static String explain(RefusalReason reason, QueueSettings settings) {
		String full = "its 'capacity' of " + settings.capacity() + " queued and running tasks";
		return switch (reason) {
			case FULL -> "is full: it holds " + full + "; raise that, or change 'overflow'";
			case TIMED_OUT -> "had no room within its 'block-timeout' of " + settings.blockTimeout().toMillis()
					+ " ms: it holds " + full;
			case INTERRUPTED -> "was busy, and the caller was interrupted while it waited for room or its turn";
			case CLOSED -> "is closed, and accepts no more work";
			case DROPPED -> "dropped a task ('overflow' is " + settings.overflow().label() + "): it holds " + full;
			case EXPIRED -> "did not start a task that could no longer end within its 'deadline'";
			case ABORTED -> "aborted a task at shutdown; see 'shutdown.mode' and 'shutdown.timeout'";
			case HEAP_FULL -> "refuses work while its backlog fills the heap; lower 'capacity', or queue smaller tasks";
			case OVER_SHARE -> "keeps the rest of " + full + " for other keys than this task's ('order' is fair)";
			case NO_THREAD -> "gave a task up, because no thread could be started to run it";
		};
	}

	void count(RefusalReason reason) {
		this.ledger.count(reason);
		this.log.log(Level.WARNING, message(reason).logLine(), null);
	}

	String describeTimeout(String kind) {
		return "Queue '%s' interrupted %s, which ran longer than its 'timeout' of %s".formatted(this.queue, kind,
				this.timeout);
	}

	void logTimeout(String kind) {
		this.timeouts.log(Level.WARNING, () -> describeTimeout(kind), null);
	}

	/** An abort may end a million futures at once, so they share one exception. */
	RejectedExecutionException exception(RefusalReason reason) {
		RejectedExecutionException exception = (reason == RefusalReason.ABORTED) ? this.aborted : null;
		if (exception == null) {
			exception = this.factory.create(this.queue, reason, message(reason).text());
			if (reason == RefusalReason.ABORTED) {
				this.aborted = exception;
			}
		}
		return exception;
	}

	private Message message(RefusalReason reason) {
		return Objects.requireNonNull(this.messages.get(reason));
	}

	private record Message(String text, Supplier<String> logLine) {
	}

}
