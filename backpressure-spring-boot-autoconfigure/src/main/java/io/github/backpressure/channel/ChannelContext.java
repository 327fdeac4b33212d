package io.github.backpressure.channel;

import io.github.backpressure.internal.engine.Dispatcher;
import org.jspecify.annotations.Nullable;

/** The parts of one channel. Its handler is null where the owner pulls. */
record ChannelContext<T, R extends @Nullable Object>(Policy<T> policy, @Nullable Handler<T, R> handler,
		CompletionReporter<T, R> reporter, Dispatcher engine, KeyQueues<T, R> keyQueues, Identities<T, R> identities,
		Revisions revisions) {
}
