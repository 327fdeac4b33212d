package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;

import io.github.backpressure.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What one thread hands to one queue during a call. A future that the call derives from
 * the work can neither call it off nor say what became of it. Used by one thread only.
 */
public final class Submissions {

	private static final ThreadLocal<@Nullable Submissions> CURRENT = new ThreadLocal<>();

	private final List<Object> handles = new ArrayList<>();

	private final String queue;

	public Submissions(String queue) {
		this.queue = queue;
	}

	/**
	 * Notes a receipt or an entry, if this thread's submissions to the queue are kept.
	 */
	public static <H> H note(String queue, H handle) {
		Submissions current = CURRENT.get();
		if (current != null && current.queue.equals(queue)) {
			current.handles.add(handle);
		}
		return handle;
	}

	/** Makes a call, and keeps what it submits. */
	public <V extends @Nullable Object> V during(Callable<V> call) throws Exception {
		CURRENT.set(this);
		try {
			return call.call();
		}
		finally {
			CURRENT.remove();
		}
	}

	/** Returns the receipts and entries, oldest first. */
	public List<Object> handles() {
		return this.handles;
	}

	/**
	 * Cancels an executor's task only if it has not started. Its future's own
	 * {@code cancel} would also end the future of a task that goes on running.
	 */
	public static boolean withdraw(@Nullable Object task) {
		if (!(task instanceof Entry<?> entry) || !entry.isCancellable() || !entry.claim(Outcome.CANCELLED)) {
			return false;
		}
		entry.host.onWithdrawn(entry, Outcome.CANCELLED);
		entry.announce(null, new CancellationException("The task was withdrawn before it started"));
		return true;
	}

}
