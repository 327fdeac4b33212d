package io.github.backpressure.internal.support;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class LoadsTests {

	@ParameterizedTest
	@ValueSource(strings = { "0.39", ".39", "39%", " 39 % ", "39.0%", "0,39", "0,390", "3.9e-1", "+0.39", "39\u00a0%" })
	void everySpellingGivesTheSameLoad(String text) {
		assertThat(Loads.parse(text)).isEqualTo(0.39);
	}

	@ParameterizedTest
	@CsvSource({ "0, 0", "1, 1", "1.5, 1.5", "400%, 4" })
	void loadMayReachOrPassFull(String text, double load) {
		assertThat(Loads.parse(text)).isEqualTo(load);
	}

	@ParameterizedTest
	@ValueSource(
			strings = { "", "high", "-0.1", "NaN", "Infinity", "0.", "0.39d", "0x1p-1", "39%%", "1e999", "0.3 0.4" })
	void otherTextIsRefused(String text) {
		assertThatIllegalArgumentException().isThrownBy(() -> Loads.parse(text))
			.withMessageContaining("'" + text + "' is not a load");
	}

	@Test
	void ambiguousNumberIsRefusedWithTheCure() {
		assertThatIllegalArgumentException().isThrownBy(() -> Loads.parse("80")).withMessageContaining("write 80%");
		assertThatIllegalArgumentException().isThrownBy(() -> Loads.parse("1,234"))
			.withMessageContaining("decimal point");
	}

	@Test
	void refusedTextIsQuotedShortAndOnOneLine() {
		assertThatIllegalArgumentException().isThrownBy(() -> Loads.parse("a\nb".repeat(1000)))
			.satisfies((ex) -> assertThat(ex.getMessage()).hasLineCount(1).hasSizeLessThan(200));
	}

}
