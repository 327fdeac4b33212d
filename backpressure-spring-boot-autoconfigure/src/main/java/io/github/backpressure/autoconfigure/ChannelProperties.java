package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueType;
import io.github.backpressure.autoconfigure.ExecutorProperties.Shutdown;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The transport settings of a channel as they were written. Nothing is inherited.
 *
 * @param type What limits the items that run at once. Left out, it is
 * resource-constraining where thresholds or a strategy are set, else elastic.
 * @param capacity Exact bound on queued, running and retrying items.
 * @param concurrency Most items that run at once. Left out, it is 1.
 * @param maxConcurrency Same as concurrency, as an executor spells it.
 * @param minConcurrency Items that may always run, whatever the load.
 * @param baselineConcurrency Concurrency that a resource-constraining channel starts
 * from. Left out, it is 8, or the maximum if that is smaller.
 * @param overflow What a full channel does with a send.
 * @param blockTimeout How long a sender waits for room when overflow is block.
 * @param deadline Time from the send within which an item must be able to end, or it is
 * not started.
 * @param timeout Running time after which an attempt is interrupted and its item ends.
 * @param rate Most attempts that start in a second, minute or hour, such as 50/s, 100/m
 * or 5000/h.
 * @param virtualThreads Whether items run on virtual threads. Needs Java 21 or later.
 * @param strategy Name of the built-in strategy, or of the bean, that decides when an
 * item may start.
 * @param thresholds Highest load of each resource at which items still start.
 * @param observeOnly Whether to only report what would be held, and hold nothing.
 * @param shutdown What happens when the application stops.
 */
public record ChannelProperties(@Nullable QueueType type, @Nullable Integer capacity, @Nullable Integer concurrency,
		@Nullable Integer maxConcurrency, @Nullable Integer minConcurrency, @Nullable Integer baselineConcurrency,
		@Nullable Overflow overflow, @Nullable Duration blockTimeout, @Nullable String deadline,
		@Nullable String timeout, @Nullable String rate, @Nullable Boolean virtualThreads, @Nullable String strategy,
		@DefaultValue Map<String, String> thresholds, @Nullable Boolean observeOnly, @DefaultValue Shutdown shutdown) {

	/**
	 * Returns the same settings as an executor spells them.
	 * @throws InvalidSettingException if the two spellings of the concurrency disagree
	 */
	ExecutorProperties asExecutor() {
		if (this.concurrency != null && this.maxConcurrency != null && !this.concurrency.equals(this.maxConcurrency)) {
			throw new InvalidSettingException("concurrency",
					"is %d, but 'max-concurrency' means the same and is %d; keep one of them"
						.formatted(this.concurrency, this.maxConcurrency));
		}
		Integer most = (this.concurrency != null) ? this.concurrency : this.maxConcurrency;
		return new ExecutorProperties(this.type, this.capacity, Objects.requireNonNullElse(most, 1),
				this.minConcurrency, this.baselineConcurrency,
				Objects.requireNonNullElse(this.overflow, Overflow.REJECT), this.blockTimeout, null, this.deadline,
				this.timeout, this.rate, new ExecutorProperties.PerKey(null, null), null, this.virtualThreads, null,
				this.strategy, this.thresholds, this.observeOnly, null, this.shutdown);
	}

}
