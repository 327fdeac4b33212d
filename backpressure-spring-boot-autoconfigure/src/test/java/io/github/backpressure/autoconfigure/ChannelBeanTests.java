package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Queues;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.async.TaskRefusedException;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.channel.Receiver;
import io.github.backpressure.internal.adapter.actuate.BackpressureMetrics;
import io.github.backpressure.internal.adapter.actuate.QueueDescriptor;
import io.github.backpressure.internal.adapter.actuate.QueuesEndpoint;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.SystemEnvironmentPropertySource;

import static io.github.backpressure.autoconfigure.TestApplication.failure;
import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class ChannelBeanTests {

	@RegisterExtension
	final TestApplication application = new TestApplication();

	private ApplicationContextRunner with(String... properties) {
		return this.application.with(properties).withUserConfiguration(Words.class);
	}

	@Test
	void channelWithoutSettingsGetsItsOwnDefaultsAndNotTheExecutors() {
		with("defaults.capacity=5", "defaults.max-concurrency=4")
			.run((context) -> assertThat(queue(context, "newWords").settings())
				.isEqualTo(QueueSettings.elastic().maxConcurrency(1).overflow(Overflow.REJECT).build()));
	}

	@ParameterizedTest
	@ValueSource(strings = { "concurrency", "max-concurrency" })
	void settingsAreThoseOfAnExecutor(String concurrency) {
		with("channels.new-words." + concurrency + "=3", "channels.new-words.capacity=64",
				"channels.new-words.overflow=block", "channels.new-words.deadline=2s",
				"channels.new-words.thresholds.cpu=50%", "channels.new-words.shutdown.mode=cancel")
			.run((context) -> assertThat(queue(context, "newWords").settings())
				.isEqualTo(QueueSettings.resourceConstraining()
					.maxConcurrency(3)
					.capacity(64)
					.overflow(Overflow.BLOCK)
					.deadline(Duration.ofSeconds(2))
					.threshold("cpu", 0.5)
					.shutdownMode(ShutdownMode.CANCEL)
					.build()));
	}

	@Test
	void environmentVariableAloneReachesTheChannel() {
		with()
			.withInitializer((context) -> context.getEnvironment()
				.getPropertySources()
				.addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment",
						Map.of("BACKPRESSURE_CHANNELS_NEWWORDS_MAX_CONCURRENCY", "7"))))
			.run((context) -> assertThat(queue(context, "newWords").settings().maxConcurrency()).isEqualTo(7));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"',
			textBlock = """
					channels.oldWords.capacity=1 | Channel 'oldWords' has settings | the channels are [newWords]
					channels.newWords.overflow=caller-runs | backpressure.channels.newWords.overflow | cannot be caller-runs on a channel
					channels.newWords.concurrency=0 | backpressure.channels.newWords.concurrency | must be 1 or more
					channels.newWords.concurrency=2 channels.newWords.max-concurrency=3 | of channel 'newWords' | keep one
					channels.newWords.thresholds.disk=0.5 | of channel 'newWords' | no monitor reports
					channels.newWords.strategy=guess | of channel 'newWords' | predictive
					channels.newWords.order=priority | is not a known setting | backpressure.channels.<name>.capacity
					executors.newWords.capacity=9 | A name is used twice | newWords
					executors.mail.capacity=9 channels.mail.capacity=9 | A name is used twice | mail
					""")
	void mistakeStopsStartUp(String properties, String first, String second) {
		with(properties.split(" ")).run((context) -> assertThat(failure(context)).contains(first, second));
	}

	@Test
	void nameThatIsBuiltTwiceStopsStartUp() {
		with().withUserConfiguration(SameWords.class)
			.run((context) -> assertThat(failure(context)).contains("A name is used twice", "newWords"));
	}

	@Test
	void channelBeanIsBuiltDespiteLazyInitialization() {
		with()
			.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
			.run((context) -> assertThat(context.getBean(Queues.class).find("newWords")).isPresent());
	}

	@Test
	void closingTheContextDeliversTheLastCompletions() {
		with().run((context) -> {
			Words words = context.getBean(Words.class);
			queue(context, "newWords").pause();
			Stream.of("a1", "b1", "a2").forEach(words.channel::send);
			context.close();
			assertThat(words.results).containsExactly("A1A2", "B1");
		});
	}

	@Test
	void evidenceKeepsTransportApartFromDomain() {
		with("channels.newWords.capacity=1").withPropertyValues("management.endpoints.web.exposure.include=queues")
			.run((context) -> {
				MeterRegistry meters = new SimpleMeterRegistry();
				context.getBean(BackpressureMetrics.class).bindTo(meters);
				Channel<String, String> channel = context.getBean(Words.class).channel;
				channel.queue().pause();
				Stream.of("a1", "a2", "a3").forEach(channel::send);
				assertThatExceptionOfType(TaskRefusedException.class).isThrownBy(channel.send("b1")::orThrow);
				QueueDescriptor.Channel shown = context.getBean(QueuesEndpoint.class).queue("newWords").channel();
				assertThat(shown.freshness()).isEqualTo("keep-all");
				assertThat(shown.transport())
					.containsAllEntriesOf(Map.of("sent", 4L, "full", 1L, "closed", 0L, "peak", 1L));
				assertThat(shown.domain())
					.containsAllEntriesOf(Map.of("coalesced", 2L, "processed", 0L, "retried", 0L));
				assertThat(meters.get("backpressure.channel.transport")
					.tags("queue", "newWords", "event", "full")
					.functionCounter()
					.count()).isOne();
				assertThat(
						meters.get("backpressure.channel.domain").tag("event", "coalesced").functionCounter().count())
					.isEqualTo(2);
				assertThat(meters.get("backpressure.channel.freshness").tag("mode", "keep-all").gauge().value())
					.isOne();
				assertThat(context.getBean(PressureWatch.class).judge(channel.queue()).underPressure()).isTrue();
			});
	}

	@Configuration(proxyBeanMethods = false)
	static class Words {

		final List<String> results = new CopyOnWriteArrayList<>();

		Channel<String, String> channel;

		@Bean
		Channel<String, String> words(Channels channels) {
			this.channel = channels.named("newWords", String.class, String.class)
				.coalesceBy((word) -> word.charAt(0), String::concat)
				.onCompletion((done) -> done.result().ifPresent(this.results::add))
				.build((word, attempt) -> word.toUpperCase(Locale.ROOT));
			return this.channel;
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class SameWords {

		@Bean
		Receiver<String, Object> sameWords(Channels channels) {
			return channels.named("newWords", String.class).buildReceiver();
		}

	}

}
