package io.github.backpressure.internal.adapter.http;

import java.net.ConnectException;
import java.util.concurrent.atomic.AtomicInteger;

import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class FullPoolTests {

	private final AtomicInteger calls = new AtomicInteger();

	private final AtomicInteger refusals = new AtomicInteger();

	@Test
	void callThatGotNoConnectionIsRepeatedAndCountsAsOverload() {
		assertThat(failingTwice(new PoolAcquirePendingLimitException()).block()).isEqualTo("answer");
		assertThat(this.refusals).hasValue(2);
	}

	@Test
	void otherFailuresAreNotRepeated() {
		assertThatIllegalStateException().isThrownBy(failingTwice(new ConnectException())::block);
		assertThat(this.calls).hasValue(1);
	}

	private Mono<String> failingTwice(Exception cause) {
		Mono<String> exchange = Mono.defer(() -> (this.calls.incrementAndGet() <= 2)
				? Mono.error(new IllegalStateException(cause)) : Mono.just("answer"));
		return FullPool.retry(exchange, this.refusals::incrementAndGet);
	}

	@SuppressWarnings("serial")
	private static final class PoolAcquirePendingLimitException extends RuntimeException {

	}

}
