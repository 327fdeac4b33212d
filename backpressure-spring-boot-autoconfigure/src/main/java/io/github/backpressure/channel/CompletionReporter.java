package io.github.backpressure.channel;

import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;

import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.Freshness;
import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/** Delivers a channel's completions to its callback, and keeps its own counts. */
final class CompletionReporter<T, R extends @Nullable Object> {

	/** Made ahead, so that reporting needs no memory. */
	private final Supplier<String> failure;

	private final @Nullable Consumer<Completion<T, R>> callback;

	private final LongAdder retried = new LongAdder();

	private final LongAdder callbackFailures = new LongAdder();

	private final RateLimitedLogger failures = RateLimitedLogger.nowAndThen(Channel.class);

	CompletionReporter(String channel, @Nullable Consumer<Completion<T, R>> callback) {
		this.failure = () -> ((callback != null) ? "The completion callback" : "An item") + " of channel '" + channel
				+ "' failed";
		this.callback = callback;
	}

	/** Never throws. */
	void report(Completion<T, R> completion) {
		if (this.callback == null) {
			if (completion.outcome() instanceof Ending.Failed<T, R> failed) {
				this.failures.log(Level.ERROR, this.failure, failed.error());
			}
			return;
		}
		try {
			this.callback.accept(completion);
		}
		catch (Throwable ex) {
			this.callbackFailures.increment();
			this.failures.log(Level.ERROR, this.failure, ex);
		}
	}

	void countRetry() {
		this.retried.increment();
	}

	ChannelSnapshot snapshot(Freshness freshness) {
		return new ChannelSnapshot(freshness, this.retried.sum(), this.callbackFailures.sum());
	}

}
