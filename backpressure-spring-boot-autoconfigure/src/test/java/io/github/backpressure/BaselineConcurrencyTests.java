package io.github.backpressure;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class BaselineConcurrencyTests {

	@Test
	void defaultShrinksToFitTheMaximum() {
		QueueSettings settings = QueueSettings.resourceConstraining().build();
		assertThat(settings.baselineConcurrency()).isEqualTo(8);
		assertThat(settings.toBuilder().maxConcurrency(3).build().baselineConcurrency()).isEqualTo(3);
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 5 })
	void valueOutOfRangeIsRefused(int baseline) {
		assertThatExceptionOfType(InvalidSettingException.class)
			.isThrownBy(QueueSettings.resourceConstraining().maxConcurrency(4).baselineConcurrency(baseline)::build)
			.withMessageContaining("baseline-concurrency");
	}

}
