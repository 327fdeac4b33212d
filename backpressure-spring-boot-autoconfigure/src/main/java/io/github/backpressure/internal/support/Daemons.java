package io.github.backpressure.internal.support;

import java.util.concurrent.ThreadFactory;

/** Makes the library's own background threads. */
public final class Daemons {

	private Daemons() {
	}

	/**
	 * Returns a factory of threads that inherit no thread-locals from their starter. A
	 * pool's thread that meets a full heap between tasks retires quietly, and the pool
	 * starts another.
	 */
	public static ThreadFactory named(String name) {
		return (task) -> {
			Thread thread = new Thread(null, () -> OutOfMemory.tolerate(task), name, 0, false);
			thread.setDaemon(true);
			return thread;
		};
	}

}
