package io.github.backpressure.internal.engine;

import io.github.backpressure.constraint.TaskProfile;

/** Treats the two kinds of item in a {@link Backlog} alike: entries, and bare tasks. */
final class Items {

	/** Stands in for the profile of a bare task once it has been picked. */
	private static final TaskProfile PICKED = new TaskProfile("execute", 0, null);

	private Items() {
	}

	static boolean isDead(Object item) {
		return item instanceof Entry<?> entry && !entry.isWaiting();
	}

	static TaskProfile profileOf(Object item) {
		return (item instanceof Entry<?> entry) ? entry.profile() : TaskProfile.ofType(item.getClass());
	}

	static Entry<?> entryOf(Object item, Dispatcher queue) {
		return (item instanceof Entry<?> entry) ? entry
				: new PlainEntry(queue, (Runnable) item, (Runnable) item, profileOf(item));
	}

	/** Gives an entry to an item that has left the backlog, and so must not be lost. */
	static Entry<?> entryOfAccepted(Object item, Dispatcher queue) {
		if (item instanceof Entry<?> entry) {
			return entry;
		}
		while (true) {
			try {
				return new PlainEntry(queue, (Runnable) item, (Runnable) item, PICKED);
			}
			catch (OutOfMemoryError ex) {
				SharedScheduler.awaitMemory(ex, 0);
			}
		}
	}

}
