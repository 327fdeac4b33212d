package io.github.backpressure.channel;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.Freshness;
import org.jspecify.annotations.Nullable;

/** Delivers a channel's completions to its callback, and keeps its own counts. */
final class Reporter<T, R extends @Nullable Object> {

	private static final Logger logger = System.getLogger(Channel.class.getName());

	private static final long LOG_INTERVAL = TimeUnit.SECONDS.toNanos(10);

	private final String channel;

	private final @Nullable Consumer<Completion<T, R>> callback;

	private final LongAdder retried = new LongAdder();

	private final LongAdder callbackFailures = new LongAdder();

	private final AtomicLong nextLog = new AtomicLong(System.nanoTime());

	Reporter(String channel, @Nullable Consumer<Completion<T, R>> callback) {
		this.channel = channel;
		this.callback = callback;
	}

	/** Never throws. */
	void report(Completion<T, R> completion) {
		if (this.callback == null) {
			if (completion.outcome() instanceof Ending.Failed<T, R> failed) {
				log("An item", failed.error());
			}
			return;
		}
		try {
			this.callback.accept(completion);
		}
		catch (Throwable ex) {
			this.callbackFailures.increment();
			log("The completion callback", ex);
		}
	}

	private void log(String what, Throwable failure) {
		long now = System.nanoTime();
		long due = this.nextLog.get();
		if (now - due >= 0 && this.nextLog.compareAndSet(due, now + LOG_INTERVAL)) {
			try {
				logger.log(Level.ERROR, what + " of channel '" + this.channel + "' failed (logged at most every 10 s)",
						failure);
			}
			catch (Throwable ex) {
				// The key's next item must still get its turn.
			}
		}
	}

	void countRetry() {
		this.retried.increment();
	}

	ChannelSnapshot snapshot(Freshness freshness) {
		return new ChannelSnapshot(freshness, this.retried.sum(), this.callbackFailures.sum());
	}

}
