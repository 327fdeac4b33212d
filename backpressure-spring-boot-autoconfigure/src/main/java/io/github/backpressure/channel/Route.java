package io.github.backpressure.channel;

import io.github.backpressure.dispatch.Dispatcher;
import org.jspecify.annotations.Nullable;

/** The parts of one channel, which its senders and its letters share. */
final class Route<T, R extends @Nullable Object> {

	final Policy<T> policy;

	/** Null where the owner pulls. */
	final @Nullable Handler<T, R> handler;

	final Reporter<T, R> reporter;

	final Dispatcher engine;

	final Lines<T, R> lines = new Lines<>();

	final Identities<T, R> identities = new Identities<>();

	final Revisions revisions = new Revisions();

	Route(Policy<T> policy, @Nullable Handler<T, R> handler, Reporter<T, R> reporter, Dispatcher engine) {
		this.policy = policy;
		this.handler = handler;
		this.reporter = reporter;
		this.engine = engine;
	}

}
