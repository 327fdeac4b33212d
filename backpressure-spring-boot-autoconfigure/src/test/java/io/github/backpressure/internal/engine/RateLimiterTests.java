package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.Rate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class RateLimiterTests {

	private long now;

	private final RateLimiter limiter = new RateLimiter(() -> this.now, null, () -> {
	});

	@ParameterizedTest
	@ValueSource(strings = { "1/s", "50/s", "3000/s", "100/m", "7/h" })
	void noPeriodHoldsMoreStartsThanTheRateWhateverTheIdling(String text) {
		Rate rate = Rate.parse(text);
		long period = rate.unit().getDuration().toNanos();
		this.limiter.set(rate);
		Random random = new Random(1);
		List<Long> starts = new ArrayList<>();
		while (starts.size() < 20 * rate.starts() + 100) {
			boolean idle = random.nextInt(20 * rate.starts()) == 0;
			this.now += random.nextLong(idle ? 3 * period : period / rate.starts() / 2);
			while (this.limiter.tryAcquire()) {
				starts.add(this.now);
			}
		}
		for (int i = rate.starts(); i < starts.size(); i++) {
			assertThat(starts.get(i) - starts.get(i - rate.starts())).isGreaterThan(period);
		}
	}

	@Test
	void lateWakeUpsDoNotLowerTheRate() {
		this.limiter.set(Rate.parse("1000/s"));
		int starts = 0;
		for (; this.now < TimeUnit.SECONDS.toNanos(10); this.now += TimeUnit.MILLISECONDS.toNanos(3)) {
			while (this.limiter.tryAcquire()) {
				starts++;
			}
		}
		assertThat(starts).isBetween(9_750, 10_000);
	}

}
