package io.github.backpressure.internal.gate;

/** Where a task with a permit stands. */
enum TaskState {

	/** Admitted, or being judged, and not started. */
	RESERVED,

	/** Using a core, or waiting for one. */
	RUNNING,

	/** In an unguarded wait, from which it may wake and allocate unasked. */
	BLOCKED,

	/** In a wait that ends in a checkpoint. */
	GUARDED,

	/** Held at a checkpoint. */
	PAUSED,

	/** Ended or abandoned. */
	RELEASED

}
