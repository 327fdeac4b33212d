package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Queues;
import io.github.backpressure.Rate;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ContextConsumer;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;

/** The consumer application tests the refresh with Spring Cloud itself. */
@ExtendWith(OutputCaptureExtension.class)
class SettingsRefresherTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private SettingsRefresher refresher;

	private void run(ContextConsumer<AssertableApplicationContext> test) {
		this.app.with("executors.mail.capacity=50", "executors.mail.deadline=1s", "executors.work.thresholds.cpu=0.5")
			.withUserConfiguration(ChannelBeanTests.Words.class)
			.run((context) -> {
				assertThat(context).doesNotHaveBean(SettingsRefresher.class);
				this.refresher = new SettingsRefresher(context.getBean(BackpressureConfiguration.class),
						context.getEnvironment(), context.getBean(Queues.class), context.getBean(ResourceSampler.class),
						context.getBean(ChannelFactory.class));
				test.accept(context);
			});
	}

	private void refresh(ConfigurableApplicationContext context, String... properties) {
		TestPropertyValues.of(Arrays.stream(properties).map("backpressure."::concat)).applyTo(context);
		this.refresher.onApplicationEvent(new ContextRefreshedEvent(context));
	}

	private static List<QueueSettings> settings(ConfigurableApplicationContext context) {
		return context.getBean(Queues.class).all().stream().map(ManagedQueue::settings).toList();
	}

	@Test
	void changedPropertiesReachExecutorsAndChannels() {
		run((context) -> {
			refresh(context, "executors.mail.capacity=200", "executors.mail.max-concurrency=100",
					"executors.mail.deadline=none", "executors.mail.rate=50/s", "executors.mail.timeout=30s",
					"channels.new-words.rate=9/h", "defaults.block-timeout=9s", "executors.work.thresholds.cpu=none",
					"executors.work.thresholds.loadaverage=70%", "channels.new-words.concurrency=3");
			assertThat(queue(context, "mail").settings()).isEqualTo(QueueSettings.elastic()
				.capacity(200)
				.maxConcurrency(100)
				.blockTimeout(Duration.ofSeconds(9))
				.rate(Rate.parse("50/s"))
				.timeout(Duration.ofSeconds(30))
				.build());
			assertThat(queue(context, "work").settings().thresholds())
				.isEqualTo(Map.of("heap", 0.8, "connections", 0.8, "load-average", 0.7));
			assertThat(queue(context, "newWords").settings().maxConcurrency()).isEqualTo(3);
			assertThat(queue(context, "newWords").settings().rate()).hasToString("9/h");
			refresh(context, "executors.work.thresholds.loadaverage=none");
			assertThat(queue(context, "work").settings().thresholds()).containsOnlyKeys("heap", "connections");
		});
	}

	@Test
	void theBaselineIsInheritedAndRefreshed() {
		run((context) -> {
			refresh(context, "defaults.baseline-concurrency=40");
			assertThat(queue(context, "work").settings().baselineConcurrency()).isEqualTo(40);
			refresh(context, "executors.work.baseline-concurrency=12");
			assertThat(queue(context, "work").settings().baselineConcurrency()).isEqualTo(12);
		});
	}

	@Test
	void settingWhosePropertyIsUnchangedKeepsWhatCodeGaveIt() {
		run((context) -> {
			queue(context, "mail").reconfigure((settings) -> settings.maxConcurrency(30));
			refresh(context, "executors.mail.capacity=40");
			assertThat(queue(context, "mail").settings()).extracting("capacity", "maxConcurrency")
				.containsExactly(40, 30);
			refresh(context, "executors.mail.capacity=20");
			assertThat(queue(context, "mail").settings().capacity()).isEqualTo(40);
		});
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
			executors.work.capacity=lots | whole number
			executors.work.capcity=5 | not a known setting
			executors.work.thresholds.dbb=0.5 | no monitor reports
			executors.work.order=priority | of executor 'work' cannot be changed
			executors.work.strategy=reactive | of executor 'work' cannot be changed
			executors.work.propagate-context=true | of executor 'work' cannot be changed
			executors.mail.type=resource-constraining | of executor 'mail' cannot be changed
			executors.more.capacity=5 | to [mail, more, work]
			channels.newWords.overflow=caller-runs | cannot be caller-runs on a channel
			channels.oldWords.capacity=5 | No bean has built the channel 'oldWords'
			web.retry-after=9s | 'backpressure.web' cannot be changed
			""")
	void oneBadChangeAltersNothingAndIsLogged(String change, String cause, CapturedOutput output) {
		run((context) -> {
			List<QueueSettings> before = settings(context);
			refresh(context, "executors.mail.capacity=60", change);
			assertThat(settings(context)).isEqualTo(before);
			assertThat(output.getAll()).contains("has changed no setting", cause);
		});
	}

	@Test
	void changesThatWereRefusedApplyOnceTheBadOneIsCorrected() {
		run((context) -> {
			refresh(context, "executors.mail.capacity=60", "executors.work.order=priority");
			refresh(context, "executors.work.order=fifo");
			assertThat(queue(context, "mail").settings().capacity()).isEqualTo(60);
		});
	}

}
