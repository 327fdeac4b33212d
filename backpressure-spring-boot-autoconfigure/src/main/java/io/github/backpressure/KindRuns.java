package io.github.backpressure;

import java.time.Duration;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * How the tasks of one kind have run, on any type of queue. A task that timed out counts
 * as having failed with a {@code TimeoutException}.
 *
 * @param meanRunTime a running mean over the tasks that completed; zero before the first
 * @param recent how many tasks {@code recentFailures} is of: the last 100 that ran
 * @param recentFailures how many of those failed
 * @param failures how many tasks have failed, by the class name of what they threw
 * @param lastFailure the class name of the latest failure
 */
public record KindRuns(Duration meanRunTime, int recent, int recentFailures, Map<String, Long> failures,
		@Nullable String lastFailure) {

}
