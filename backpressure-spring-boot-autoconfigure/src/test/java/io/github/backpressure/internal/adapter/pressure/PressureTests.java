package io.github.backpressure.internal.adapter.pressure;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import io.github.backpressure.Hold;
import io.github.backpressure.PressureEvent;
import io.github.backpressure.QueueUsage;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class PressureTests {

	private Instant now = Instant.EPOCH;

	private final List<PressureEvent> events = new ArrayList<>();

	private final Pressure pressure = new Pressure("work", () -> this.now, new Watermarks(0.8, 0.5), this.events::add);

	private List<String> reasons(int used, long refused, Hold hold) {
		return this.pressure.judge(new QueueUsage(used, 100, refused, hold)).reasons();
	}

	@Test
	void eachCrossingIsOneEventHoweverOftenItIsSeen() {
		for (int used : List.of(79, 80, 90, 60, 85, 50, 40, 79, 80)) {
			reasons(used, 0, null);
			this.now = this.now.plusSeconds(1);
		}
		PressureEvent began = new PressureEvent.Began("work", new QueueUsage(80, 100, 0, null),
				List.of("near capacity"));
		assertThat(this.events).containsExactly(began,
				new PressureEvent.Ended("work", new QueueUsage(50, 100, 0, null), Duration.ofSeconds(4)), began);
	}

	@Test
	void aBreakStartsThePressureAfresh() {
		reasons(80, 0, null);
		this.now = this.now.plusSeconds(30);
		assertThat(this.pressure.hasLasted(Duration.ofSeconds(30))).isTrue();
		reasons(0, 0, null);
		reasons(80, 0, null);
		assertThat(this.pressure.hasLasted(Duration.ofSeconds(1))).isFalse();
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
	void aCauseHasTheKindThatWasHeldMostAndItsLatestLimit() {
		for (int window : List.of(8, 16, 32)) {
			String kind = (window < 32) ? "slow" : "light";
			this.pressure.sample(Cause.of(new Hold("concurrency", "window", window, window, this.now), null, kind));
		}
		assertThat(this.pressure.causes()).singleElement()
			.extracting(Cause::kind, Cause::threshold)
			.containsExactly("slow", 16.0);
	}

	@Test
	void theMainCauseStaysWhileAnotherHoldsByTurns() {
		Hold heap = new Hold("heap", "heap", 0.9, 0.8, this.now);
		for (int round = 0; round < 20; round++) {
			for (double load : List.of(1.0, 1.25, 1.5)) {
				sample(new Hold("cpu", "cpu", load, 0.9, this.now));
			}
			sample(heap);
			assertThat(reasons(1, 0, heap)).containsExactly("held by cpu");
		}
		assertThat(this.pressure.causes()).containsExactly(new Cause("cpu", "cpu", 1.25, 0.9, null, null, 0.75),
				new Cause("heap", "heap", 0.9, 0.8, null, null, 0.25));
		this.now = this.now.plusSeconds(10);
		assertThat(reasons(1, 0, heap)).containsExactly("held by heap");
	}

	@Test
	void aHoldAtTheBaselineSaysWhatIsLacking() {
		assertThat(reasons(1, 0, new Hold("concurrency", "growth", 8, 8, this.now)))
			.containsExactly("8 at once, for lack of checkpoints");
	}

	private void sample(Hold hold) {
		this.now = this.now.plus(PressureWatch.PERIOD);
		this.pressure.sample(Cause.of(hold, null, null));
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
