package io.github.backpressure.internal.engine;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.KindRuns;
import org.jspecify.annotations.Nullable;

/**
 * The failures of one kind of task. It keeps only class names: a message may hold
 * personal data, and an exception would pin its class loader.
 */
final class KindFailures {

	/** Enough tasks for a share in whole percent. */
	private static final int RECENT = 100;

	/** For each of the latest failures, how many tasks had ended with it. */
	@GuardedBy("this")
	private final Deque<Long> positions = new ArrayDeque<>();

	@GuardedBy("this")
	private final Map<String, Long> countsByType = new TreeMap<>();

	@GuardedBy("this")
	private long count;

	@GuardedBy("this")
	private @Nullable String lastType;

	/** Returns the type of what a task threw, without the wrapper of a future. */
	static Class<?> typeOf(Throwable failure) {
		boolean wrapper = failure instanceof CompletionException || failure instanceof ExecutionException;
		return (wrapper && failure.getCause() != null) ? failure.getCause().getClass() : failure.getClass();
	}

	/** Notes a failure that comes after the given number of completed tasks. */
	synchronized void add(Class<?> type, long completed) {
		this.lastType = type.getName();
		this.countsByType.merge(this.lastType, 1L, Long::sum);
		this.positions.addLast(completed + ++this.count);
		if (this.positions.size() > RECENT) {
			this.positions.removeFirst();
		}
	}

	synchronized KindRuns runs(Duration meanRunTime, long completed) {
		long ended = completed + this.count;
		long recentFailures = this.positions.stream().filter((position) -> position > ended - RECENT).count();
		return new KindRuns(meanRunTime, (int) Math.min(ended, RECENT), (int) recentFailures,
				new TreeMap<>(this.countsByType), this.lastType);
	}

}
