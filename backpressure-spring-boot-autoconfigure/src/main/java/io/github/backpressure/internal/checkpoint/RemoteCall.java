package io.github.backpressure.internal.checkpoint;

import java.util.concurrent.CompletableFuture;

/**
 * A call that other threads carry out for a task, as an event loop does. While it lasts,
 * a wait of the task's thread is a guarded one. Any thread may use it, and none waits.
 */
public interface RemoteCall {

	/**
	 * Reserves heap, from the next checkpoint to the end of the call, for what a client
	 * reads ahead of what it delivers. A pause does not stop those bytes from arriving.
	 * @param bytes how many more, or if negative how many fewer
	 */
	void reserve(long bytes);

	/**
	 * A checkpoint, which charges the task for bytes that have arrived.
	 * @param last whether the task's thread is about to get the result
	 * @return 0 if more may be delivered, or else the nanoseconds after which to ask
	 * again, with no bytes
	 */
	long receive(long bytes, boolean last);

	/**
	 * Returns what completes when the task's pause ends, which is a reason to ask again
	 * sooner. A shared lock is held then, so a dependent must move to another thread.
	 */
	CompletableFuture<Boolean> resumption();

	/** Ends the call. Ending it again does nothing. */
	void end();

}
