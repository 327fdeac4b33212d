package io.github.backpressure.internal.engine;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import org.jspecify.annotations.Nullable;

/** Why a queue ended an entry on its own initiative. */
enum Discard {

	DROPPED(Outcome.DROPPED, RefusalReason.DROPPED),

	EXPIRED(Outcome.EXPIRED, RefusalReason.EXPIRED),

	ABORTED(Outcome.ABORTED, RefusalReason.ABORTED),

	NO_THREAD(Outcome.ABORTED, RefusalReason.NO_THREAD),

	/** This and the next end the wait of a {@link CallerEntry}. */
	INTERRUPTED(Outcome.REJECTED, RefusalReason.INTERRUPTED),

	CLOSED(Outcome.REJECTED, RefusalReason.CLOSED),

	/** Its future fails with a {@code TimeoutException}, and is not refused. */
	TIMED_OUT(Outcome.TIMED_OUT, null),

	/** By a {@code cancel} shutdown, or {@code cancel(true)}. It is no refusal. */
	CANCELLED(Outcome.CANCELLED, null);

	final Outcome outcome;

	final @Nullable RefusalReason reason;

	Discard(Outcome outcome, @Nullable RefusalReason reason) {
		this.outcome = outcome;
		this.reason = reason;
	}

}
