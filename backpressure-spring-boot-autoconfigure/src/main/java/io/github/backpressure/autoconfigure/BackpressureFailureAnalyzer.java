package io.github.backpressure.autoconfigure;

import io.github.backpressure.async.InvalidAsyncMethodException;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;

/** Reports invalid configuration with its cure, in place of a stack trace. */
final class BackpressureFailureAnalyzer implements FailureAnalyzer, Ordered {

	@Override
	public @Nullable FailureAnalysis analyze(Throwable failure) {
		Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
		if (cause instanceof InvalidConfigurationException invalid) {
			return new FailureAnalysis(invalid.getMessage(), invalid.getAction(), invalid);
		}
		if (cause instanceof InvalidAsyncMethodException invalid) {
			return new FailureAnalysis(invalid.getMessage(), invalid.getAction(), invalid);
		}
		return null;
	}

	@Override
	public int getOrder() {
		return 0;
	}

}
