package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.Map;

import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueType;
import io.github.backpressure.ShutdownMode;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of an executor as they were written; one that is left out is inherited.
 *
 * @param type What limits the work that runs at once. Left out, it is
 * resource-constraining where thresholds or a strategy are set, else elastic.
 * @param capacity Exact bound on queued plus running tasks.
 * @param maxConcurrency Most tasks that run at once. Left out, it is 8 for an elastic
 * executor and 1024 for a resource-constraining one, or the capacity if that is smaller.
 * @param minConcurrency Tasks that may always run, whatever the load. With 0, a resource
 * can stop the executor altogether.
 * @param baselineConcurrency Concurrency that a resource-constraining executor starts
 * from. Left out, it is 8, or the maximum if that is smaller.
 * @param overflow What a full executor does with a submission. Left out, it is reject
 * where a capacity is set, else throttle.
 * @param blockTimeout How long a caller waits for room when overflow is block.
 * @param order Order in which queued tasks start.
 * @param deadline Time from submission within which a task must be able to end, or it is
 * not started. 'none' unsets an inherited deadline.
 * @param timeout Running time after which a task is interrupted and its future fails.
 * 'none' unsets an inherited timeout.
 * @param rate Most tasks that start in a second, minute or hour, such as 50/s, 100/m or
 * 5000/h. 'none' unsets an inherited rate.
 * @param perKey Limits for the tasks of each key.
 * @param sharedRate Whether the rates count across instances, through the application's
 * Bucket4j ProxyManager bean.
 * @param virtualThreads Whether tasks run on virtual threads. Needs Java 21 or later.
 * @param propagateContext Whether tasks see the caller's MDC, trace and security context.
 * @param strategy Name of the built-in strategy, or of the bean, that decides when a task
 * may start.
 * @param thresholds Highest load of each resource at which tasks still start, such as 0.8
 * or 80%. Merged by key over cpu 0.9, heap 0.8 and connections 0.8; 'none' unsets one.
 * @param observeOnly Whether to only report what would be held, and hold nothing.
 * @param synchronous Whether every task runs on the thread that submits it. For tests.
 * @param shutdown What happens when the application stops.
 */
public record ExecutorProperties(@Nullable QueueType type, @Nullable Integer capacity, @Nullable Integer maxConcurrency,
		@Nullable Integer minConcurrency, @Nullable Integer baselineConcurrency, @Nullable Overflow overflow,
		@Nullable Duration blockTimeout, @Nullable QueueOrder order, @Nullable String deadline,
		@Nullable String timeout, @Nullable String rate, @DefaultValue PerKey perKey, @Nullable Boolean sharedRate,
		@Nullable Boolean virtualThreads, @Nullable Boolean propagateContext, @Nullable String strategy,
		@DefaultValue Map<String, String> thresholds, @Nullable Boolean observeOnly, @Nullable Boolean synchronous,
		@DefaultValue Shutdown shutdown) {

	/**
	 * Limits for the tasks of each key.
	 *
	 * @param maxConcurrency Most tasks of one key that run at once. 'none' unsets an
	 * inherited limit.
	 * @param rate Most tasks of one key that start in a second, minute or hour, such as
	 * 10/s. 'none' unsets an inherited rate.
	 */
	public record PerKey(@Nullable String maxConcurrency, @Nullable String rate) {
	}

	/**
	 * What happens when the application stops.
	 *
	 * @param mode What becomes of accepted tasks at shutdown.
	 * @param timeout Time after which a shutdown aborts what is left.
	 */
	public record Shutdown(@Nullable ShutdownMode mode, @Nullable Duration timeout) {
	}

}
