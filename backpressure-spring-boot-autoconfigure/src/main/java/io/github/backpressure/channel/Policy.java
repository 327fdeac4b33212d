package io.github.backpressure.channel;

import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

import io.github.backpressure.Freshness;
import io.github.backpressure.internal.engine.RunResult;
import org.jspecify.annotations.Nullable;

/** The application's choices for one channel, as its builder describes them. */
record Policy<T>(@Nullable Function<? super T, ?> key, @Nullable BinaryOperator<T> merge,
		@Nullable Function<? super T, ?> identity, @Nullable ToLongFunction<? super T> revision, Freshness freshness,
		@Nullable Predicate<? super T> staleWhen, @Nullable BiPredicate<? super T, ? super T> supersedes,
		@Nullable RetryPolicy<? super T> retry) {

	@Nullable Object keyOf(T item) {
		return (this.key != null) ? Objects.requireNonNull(this.key.apply(item), "The key of an item is null") : null;
	}

	@Nullable Object identityOf(T item) {
		return (this.identity != null)
				? Objects.requireNonNull(this.identity.apply(item), "The identity of an item is null") : null;
	}

	long revisionOf(T item) {
		return (this.revision != null) ? this.revision.applyAsLong(item) : 0;
	}

	/** Asks the {@code staleWhen} rule, which may throw. */
	boolean rejects(T item) {
		return this.staleWhen != null && this.staleWhen.test(item);
	}

	/** Asks the retry policy what follows a failed attempt. Never throws. */
	RunResult afterFailure(T item, Throwable error, int attempt) {
		try {
			return (this.retry != null) ? this.retry.decide(item, error, attempt).runResult : RunResult.FAILED;
		}
		catch (Throwable ex) {
			if (!ex.equals(error)) {
				error.addSuppressed(ex);
			}
			return RunResult.FAILED;
		}
	}

	boolean isLatestState() {
		return this.freshness == Freshness.LATEST_STATE;
	}

}
