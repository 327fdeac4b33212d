package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;

import com.jayway.jsonpath.JsonPath;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import io.github.backpressure.Queues;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.internal.adapter.web.ServletRefusalResolver;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.actuate.context.properties.ConfigurationPropertiesReportEndpoint;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.task.AsyncTaskExecutor;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class BindingTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private static QueueSettings settings(ApplicationContext context, String name) {
		return queue(context, name).settings();
	}

	private static ApplicationContextInitializer<ConfigurableApplicationContext> variables(Map<String, Object> values) {
		return (context) -> context.getEnvironment()
			.getPropertySources()
			.addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", values));
	}

	@Test
	void everySettingReachesTheExecutorAndTheLog(CapturedOutput output) {
		this.app.withYaml("""
				backpressure:
				  executors:
				    reports:
				      capacity: 1_000
				      maxConcurrency: 9
				      min_concurrency: 2
				      overflow: BLOCK
				      block-timeout: 200
				      order: priority
				      deadline: 2s
				      observe-only: yes
				      strategy: reactive
				      thresholds: { CPU: 0.5, heap: 70% }
				      shutdown: { mode: cancel, timeout: 1m }
				""").run((context) -> {
			assertThat(settings(context, "reports")).isEqualTo(new QueueSettings(QueueType.RESOURCE_CONSTRAINING, 1000,
					9, 2, Overflow.BLOCK, Duration.ofMillis(200), QueueOrder.PRIORITY, false, Duration.ofSeconds(2),
					Map.of("cpu", 0.5, "heap", 0.7, "connections", 0.8), true, ShutdownMode.CANCEL,
					Duration.ofMinutes(1), null, null));
			assertThat(context.getBean("reports")).isInstanceOf(AsyncTaskExecutor.class)
				.isInstanceOf(ExecutorService.class);
			assertThat(output.getAll())
				.containsOnlyOnce("Executor 'reports': type=resource-constraining, capacity=1000")
				.contains("strategy=reactive");
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "mail:", "mail: {}", "mail: { shutdown: , thresholds: , capacity: , deadline: }" })
	void executorWithAnEmptyBodyHasTheDefaults(String body) {
		this.app.withYaml("backpressure:\n  defaults:\n  executors:\n    " + body)
			.run((context) -> assertThat(settings(context, "mail")).isEqualTo(QueueSettings.elastic().build()));
	}

	@ParameterizedTest
	@CsvSource({ "mailSender,mailSender", "mail-sender,mail-sender", "mail_sender,mail_sender",
			"mail.sender,mail.sender", "\"[mail.sender]\",mail.sender" })
	void nameIsKeptAsWrittenAndVariablesOverrideIt(String key, String name) {
		this.app
			.withYaml("backpressure.executors:\n  " + key + ": { capacity: 50, max-concurrency: 3, order: priority }")
			.withInitializer(variables(Map.of("BACKPRESSURE_EXECUTORS_MAILSENDER_CAPACITY", "70",
					"BACKPRESSURE_EXECUTORS_MAIL_SENDER_MAX_CONCURRENCY", "4",
					"backpressure.executors.mail-sender.shutdown.timeout", "3s ")))
			.run((context) -> {
				assertThat(context.getBean(Queues.class).all()).extracting(ManagedQueue::name).containsExactly(name);
				assertThat(settings(context, name)).isEqualTo(QueueSettings.elastic()
					.capacity(70)
					.maxConcurrency(4)
					.order(QueueOrder.PRIORITY)
					.shutdownTimeout(Duration.ofSeconds(3))
					.build());
			});
	}

	@Test
	void variablesAloneDeclareAnExecutorAndUnknownOnesOnlyWarn(CapturedOutput output) {
		this.app.with()
			.withInitializer(variables(Map.of("BACKPRESSURE_EXECUTORS_MAIL_THRESHOLDS_LOADAVERAGE", "90%",
					"BACKPRESSURE_EXECUTORS_MAIL_QUEUE_CAPACITY", "5", "BACKPRESSURE_PORT", "tcp://backpressure:80")))
			.run((context) -> {
				assertThat(context.getBean(Queues.class).all()).hasSize(1);
				assertThat(settings(context, "mail").thresholds()).containsOnlyKeys("cpu", "heap", "connections",
						"load-average");
				assertThat(output.getAll()).containsOnlyOnce("Ignoring")
					.contains("BACKPRESSURE_PORT", "MAIL_QUEUE_CAPACITY");
			});
	}

	@Test
	void variableReachesAnExecutorWhoseNameHoldsAnotherNameOrASetting() {
		this.app.with("executors.mail=", "executors.mailOrder=")
			.withInitializer(variables(Map.of("BACKPRESSURE_EXECUTORS_MAIL_ORDER_CAPACITY", "70",
					"BACKPRESSURE_EXECUTORS_MAIL_ORDER", "priority", "BACKPRESSURE_EXECUTORS_POST_SIZE", "1")))
			.run((context) -> {
				assertThat(context.getBean(Queues.class).all()).hasSize(2);
				assertThat(settings(context, "mail").order()).isEqualTo(QueueOrder.PRIORITY);
				assertThat(settings(context, "mailOrder").capacity()).isEqualTo(70);
			});
	}

	@Test
	void variableOverridesAKeyOfAMapInAnySpelling() {
		this.app.with("executors.mail.thresholds.load-average=0.5")
			.withInitializer(variables(Map.of("BACKPRESSURE_EXECUTORS_MAIL_THRESHOLDS_LOAD_AVERAGE", "0.7")))
			.run((context) -> assertThat(
					context.getBean(BackpressureProperties.class).executors().get("mail").thresholds())
				.isEqualTo(Map.of("load-average", "0.7")));
	}

	@Test
	void sourceThatCannotBeEnumeratedIsRead() {
		Map<String, String> values = Map.of("backpressure.web.enabled", "true", "backpressure.executors.mail.capacity",
				"70");
		this.app.configure(new WebApplicationContextRunner(), "executors.mail.capacity=50", "channels=")
			.withInitializer(
					(context) -> context.getEnvironment().getPropertySources().addFirst(new PropertySource<>("vault") {

						@Override
						public Object getProperty(String name) {
							return values.get(name);
						}

					}))
			.run((context) -> {
				assertThat(context).hasSingleBean(ServletRefusalResolver.class);
				assertThat(settings(context, "mail").capacity()).isEqualTo(70);
			});
	}

	@Test
	void propertiesShowInConfigprops() {
		this.app.with("executors.mail.sender.capacity=50", "executors.plain=").run((context) -> {
			var endpoint = new ConfigurationPropertiesReportEndpoint(List.of(), Show.ALWAYS);
			endpoint.setApplicationContext(context.getSourceApplicationContext());
			Map<String, Object> shown = endpoint.configurationPropertiesWithPrefix("backpressure")
				.getContexts()
				.get(context.getId())
				.getBeans()
				.get("backpressureProperties")
				.getProperties();
			assertThat(JsonPath.<Integer>read(shown, "executors['mail.sender'].capacity")).isEqualTo(50);
			assertThat(JsonPath.<Map<String, ?>>read(shown, "executors")).containsOnlyKeys("mail.sender", "plain");
		});
	}

	@Test
	void beansThatTheApplicationBuildsReplaceTheAutoConfiguredOnes() {
		ResourceSampler sampler = ResourceSampler.builder().monitor("own", () -> Map.of("db", 0.25)).build();
		this.app.with("executors.mail.thresholds.db=0.5")
			.withBean(ResourceSampler.class, () -> sampler)
			.withBean(Admission.class, () -> Admission.builder(sampler).build())
			.withBean(Channels.class, () -> new Channels())
			.run((context) -> {
				assertThat(context).hasSingleBean(Admission.class).hasSingleBean(Channels.class);
				assertThat(context.getBean(Queues.class).resources()).containsEntry("db", 0.25);
			});
	}

	@Test
	void placeholdersAreResolved() {
		this.app.with("executors.mail.capacity=${size:12}", "executors.mail.thresholds.heap=${heap:60%}")
			.run((context) -> assertThat(settings(context, "mail"))
				.isEqualTo(QueueSettings.resourceConstraining().capacity(12).threshold("heap", 0.6).build()));
	}

	@Test
	void thresholdsMergeByKeyAndNoneUnsets() {
		this.app
			.with("defaults.thresholds.CPU=0.5", "defaults.thresholds.heap=0.6", "defaults.deadline=1s",
					"executors.inherits=", "executors.own.thresholds.cpu=none", "executors.own.deadline=none")
			.run((context) -> {
				assertThat(settings(context, "inherits").thresholds())
					.isEqualTo(Map.of("cpu", 0.5, "heap", 0.6, "connections", 0.8));
				assertThat(settings(context, "inherits").deadline()).hasSeconds(1);
				assertThat(settings(context, "own").thresholds()).isEqualTo(Map.of("heap", 0.6, "connections", 0.8));
				assertThat(settings(context, "own").deadline()).isNull();
			});
	}

	@Test
	void defaultsThatDoNotSuitAnExecutorsTypeAreLeftOut() {
		this.app
			.with("defaults.thresholds.cpu=0.5", "defaults.strategy=reactive", "defaults.observe-only=true",
					"defaults.overflow=caller-runs", "executors.plain.type=elastic",
					"executors.gated.type=resource-constraining")
			.run((context) -> {
				assertThat(settings(context, "plain"))
					.isEqualTo(QueueSettings.elastic().overflow(Overflow.CALLER_RUNS).build());
				assertThat(settings(context, "gated").overflow()).isEqualTo(Overflow.THROTTLE);
			});
	}

	@Test
	void inheritedConcurrencyShrinksToASmallerCapacity() {
		this.app
			.with("defaults.type=resource-constraining", "defaults.max-concurrency=16", "defaults.min-concurrency=8",
					"executors.small.capacity=4")
			.run((context) -> assertThat(settings(context, "small"))
				.extracting(QueueSettings::minConcurrency, QueueSettings::maxConcurrency)
				.containsExactly(4, 4));
	}

}
