package io.github.backpressure.channel;

import io.github.backpressure.internal.engine.Dispatcher;
import org.jspecify.annotations.Nullable;

/** The parts of one channel, which its senders and its messages share. */
final class ChannelContext<T, R extends @Nullable Object> {

	final Policy<T> policy;

	/** Null where the owner pulls. */
	final @Nullable Handler<T, R> handler;

	final CompletionReporter<T, R> reporter;

	final Dispatcher engine;

	final KeyQueues<T, R> keyQueues = new KeyQueues<>();

	final Identities<T, R> identities = new Identities<>();

	final Revisions revisions = new Revisions();

	ChannelContext(Policy<T> policy, @Nullable Handler<T, R> handler, CompletionReporter<T, R> reporter,
			Dispatcher engine) {
		this.policy = policy;
		this.handler = handler;
		this.reporter = reporter;
		this.engine = engine;
	}

}
