package io.github.backpressure.internal.support;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class OutOfMemoryTests {

	private final OutOfMemory policy = new OutOfMemory();

	private final AtomicInteger attempts = new AtomicInteger();

	private void failTwice() {
		if (this.attempts.incrementAndGet() <= 2) {
			throw new OutOfMemoryError();
		}
	}

	@Test
	void aStepIsRetriedUntilItHasItsMemory() {
		this.policy.retry(this::failTwice);
		assertThat(this.attempts).hasValue(3);
	}

	@Test
	void noRetryOutlastsTheTimeoutOfAShutdown() {
		this.policy.stopRetryingAfter(Duration.ZERO);
		assertThatThrownBy(() -> this.policy.retry(this::failTwice)).isInstanceOf(OutOfMemoryError.class);
		assertThat(this.attempts).hasValue(1);
	}

	@Test
	void aStepThatCanBeDoneWithoutIsGivenUp() {
		assertThat(OutOfMemory.tolerate(this::failTwice)).isFalse();
		assertThat(this.attempts).hasValue(1);
	}

}
