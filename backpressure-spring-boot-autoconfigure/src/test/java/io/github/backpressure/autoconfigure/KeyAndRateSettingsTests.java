package io.github.backpressure.autoconfigure;

import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Rate;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.annotation.Bean;

import static io.github.backpressure.autoconfigure.TestApplication.failure;
import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

class KeyAndRateSettingsTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@Test
	void eachPerKeyLimitIsInheritedOrUnsetByItself() {
		this.app.withYaml("""
				backpressure:
				  defaults:
				    per-key: { max-concurrency: 3, rate: 10/s }
				  executors:
				    api:
				      per-key.max-concurrency: none
				    mail:
				      per-key.rate: 5/m
				""").run((context) -> {
			assertThat(queue(context, "api").settings())
				.extracting(QueueSettings::perKeyMaxConcurrency, QueueSettings::perKeyRate)
				.containsExactly(null, Rate.parse("10/s"));
			assertThat(queue(context, "mail").settings())
				.extracting(QueueSettings::perKeyMaxConcurrency, QueueSettings::perKeyRate)
				.containsExactly(3, Rate.parse("5/m"));
		});
	}

	@ParameterizedTest
	@CsvSource({ "per-key.max-concurrency=0, 1 or more", "per-key.max-concurrency=few, a whole number",
			"per-key.rate=10, 50/s", "per-key.burst=10, max-concurrency", "shared-rate=true, without a 'rate'" })
	void aSettingThatCannotWorkStopsStartUp(String property, String cause) {
		this.app.with("executors.api." + property)
			.run((context) -> assertThat(failure(context))
				.contains("backpressure.executors.api." + property.substring(0, property.indexOf('=')), cause));
	}

	@Test
	void callerRunsWouldBypassTheLimits() {
		this.app.with("executors.api.per-key.rate=1/s", "executors.api.overflow=caller-runs")
			.run((context) -> assertThat(failure(context)).contains("caller-runs", "per-key"));
		this.app.with("executors.api.per-key.rate=1/s", "defaults.overflow=caller-runs")
			.run((context) -> assertThat(queue(context, "api").settings().overflow()).isEqualTo(Overflow.THROTTLE));
	}

	@ParameterizedTest
	@ValueSource(classes = { Object.class, OtherKeys.class, RawManager.class })
	void aSharedRateWithoutAUsableManagerStopsStartUp(Class<?> beans) {
		this.app.with("executors.api.rate=1/s", "executors.api.shared-rate=true")
			.withBean(beans)
			.run((context) -> assertThat(failure(context)).contains("backpressure.executors.api.shared-rate",
					"ProxyManager<String>"));
	}

	static class OtherKeys {

		@Bean
		@SuppressWarnings("unchecked")
		ProxyManager<Integer> buckets() {
			return mock(ProxyManager.class);
		}

	}

	static class RawManager {

		@Bean
		@SuppressWarnings("rawtypes")
		ProxyManager buckets() {
			return mock(ProxyManager.class);
		}

	}

}
