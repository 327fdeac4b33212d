package io.github.backpressure.actuate;

import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

import io.github.backpressure.Hold;
import io.github.backpressure.QueueUsage;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class PressureTests {

	private Instant now = Instant.EPOCH;

	private final Pressure pressure = new Pressure(() -> this.now);

	private List<String> reasons(int used, long refused, Hold hold) {
		return this.pressure.judge(new QueueUsage(used, 100, refused, hold)).reasons();
	}

	@Test
	void nearCapacityBeginsAtTheHighWatermarkAndEndsAtTheLow() {
		assertThat(IntStream.of(79, 80, 51, 50, 79).mapToObj((used) -> reasons(used, 0, null).size()))
			.containsExactly(0, 1, 1, 0, 0);
	}

	@Test
	void refusingLastsUntilNothingHasBeenRefusedForAWhile() {
		assertThat(reasons(0, 1, null)).containsExactly("refusing work");
		this.now = this.now.plusSeconds(4);
		assertThat(reasons(0, 2, null)).containsExactly("refusing work");
		this.now = this.now.plusSeconds(4);
		assertThat(reasons(0, 2, null)).containsExactly("refusing work");
		this.now = this.now.plusSeconds(1);
		assertThat(reasons(0, 2, null)).isEmpty();
	}

	@Test
	void holdStillCountsWhileTheGateIsBrieflyOpen() {
		assertThat(reasons(1, 0, new Hold("db", "load", 1, 0.9, this.now))).containsExactly("held by db");
		this.now = this.now.plusSeconds(4);
		assertThat(reasons(1, 0, null)).containsExactly("held by db");
		this.now = this.now.plusSeconds(1);
		assertThat(reasons(1, 0, null)).isEmpty();
	}

}
