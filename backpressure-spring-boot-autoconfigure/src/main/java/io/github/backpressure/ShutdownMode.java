package io.github.backpressure;

/** What becomes of accepted work at shutdown. */
public enum ShutdownMode implements Labelled {

	/** Finish it all. */
	DRAIN,

	/** Cancel what is queued, and let running work end. */
	CANCEL,

	/** Give up what is queued, and interrupt running work. */
	ABORT

}
