package io.github.backpressure.internal.engine;

/** Where the request for a rate's next start stands with the {@link SharedRate}. */
enum Reservation {

	NONE, ASKED, MADE

}
