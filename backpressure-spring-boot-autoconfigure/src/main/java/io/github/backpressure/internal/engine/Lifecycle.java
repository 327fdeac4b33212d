package io.github.backpressure.internal.engine;

/** How far a queue's shutdown has come. Each flag is only ever raised. */
final class Lifecycle {

	/** The queue is shutting down, so what its tasks submit is follow-up work. */
	volatile boolean shuttingDown;

	/** Queued work is being cancelled. Raised before the backlog is swept. */
	volatile boolean cancelled;

	/** All work is being given up. Raised before the backlog is swept. */
	volatile boolean aborted;

}
