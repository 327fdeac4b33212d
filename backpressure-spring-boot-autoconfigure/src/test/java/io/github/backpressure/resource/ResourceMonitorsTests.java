package io.github.backpressure.resource;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

class ResourceMonitorsTests {

	private final AtomicLong nanos = new AtomicLong();

	@Test
	void aggregateTakesTheLaterOrTheHighestLoadInAnyLetterCase() {
		ResourceMonitor first = () -> Map.of("DB", 0.9, "disk", 0.1);
		ResourceMonitor second = () -> Map.of("db", 0.2, "disk", -1.0);
		assertThat(ResourceMonitors.laterWins(first, second).loads()).isEqualTo(Map.of("db", 0.2, "disk", Double.NaN));
		assertThat(ResourceMonitors.highestWins(first, second).loads()).isEqualTo(Map.of("db", 0.9, "disk", 0.1));
	}

	@Test
	void aggregateSurvivesAPartThatThrows() {
		ResourceMonitor broken = () -> {
			throw new IllegalStateException("down");
		};
		assertThat(ResourceMonitors.highestWins(broken, () -> Map.of("db", 0.4)).loads()).isEqualTo(Map.of("db", 0.4));
	}

	@Test
	void cacheRepeatsAnAnswerOrAFailureForItsPeriod() {
		AtomicInteger calls = new AtomicInteger();
		ResourceMonitor cached = new CachingMonitor(() -> {
			if (calls.incrementAndGet() == 2) {
				throw new IllegalStateException("down");
			}
			return Map.of("db", calls.get() / 10.0);
		}, Duration.ofNanos(100), this.nanos::get);
		assertThat(cached.loads()).containsEntry("db", 0.1);
		this.nanos.set(99);
		assertThat(cached.loads()).containsEntry("db", 0.1);
		this.nanos.set(100);
		Assertions.assertThatIllegalStateException().isThrownBy(cached::loads);
		Assertions.assertThatIllegalStateException().isThrownBy(cached::loads);
		this.nanos.set(200);
		assertThat(cached.loads()).containsEntry("db", 0.3);
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 10, 1000 })
	void averageDependsOnTimeAndNotOnHowOftenItIsRead(int reads) {
		ResourceMonitor smoothed = new SmoothingMonitor(() -> Map.of("db", (this.nanos.get() == 0) ? 0.0 : 1.0),
				new Ewma(Duration.ofNanos(1000)), this.nanos::get);
		double load = smoothed.loads().get("db");
		for (int i = 0; i < reads; i++) {
			this.nanos.addAndGet(1000 / reads);
			load = smoothed.loads().get("db");
		}
		assertThat(load).isCloseTo(1 - 1 / Math.E, within(1e-9));
	}

	@Test
	void impossibleDurationIsRefusedByName() {
		assertThatIllegalArgumentException().isThrownBy(() -> ResourceMonitors.smoothed(Map::of, Duration.ZERO))
			.withMessageContaining("timeConstant");
		assertThatIllegalArgumentException()
			.isThrownBy(() -> ResourceMonitors.file(Path.of("load.csv"), Duration.ofSeconds(-1), Duration.ZERO))
			.withMessageContaining("maxAge");
	}

}
