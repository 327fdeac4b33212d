package io.github.backpressure.autoconfigure;

import java.lang.reflect.Method;
import java.util.concurrent.Callable;

import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

import static io.github.backpressure.autoconfigure.TestApplication.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class StartupFailureTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"',
			textBlock = """
							executors.mail.capcity=5 | executors.mail.capcity | backpressure.executors.<name>.capacity
							executor.mail.capacity=5 | executor.mail.capacity | backpressure.executors
							executors[0].name=mail | executors.0.name | not a known setting
					executors.mail=elastic | executors.mail | not a known setting
							executors.mail=;executors.mail.pool.capacity=5 | executors.mail.pool.capacity | brackets
							executors.mailSender.capacity=0 | executors.mailSender.capacity | must be 1 or more
							channels.c.per-key.rate=1/s | channels.c.per-key.rate | not a known setting
							executors.mail.capacity=lots | executors.mail.capacity | whole number
							executors.mail.capacity=${missing} | executors.mail.capacity | missing
							executors.mail.overflow=discard | executors.mail.overflow | reject, block, caller-runs, drop-newest, drop-oldest
							executors.mail.shutdown.timeout=1.5s | executors.mail.shutdown.timeout | 200ms
							executors.mail.timeout=-1s | executors.mail.timeout | above zero
							executors.mail.timeout=soon | executors.mail.timeout | 200ms
							executors.mail.rate=fast | executors.mail.rate | 50/s, 100/m or 5000/h
							executors.mail.rate=50 | executors.mail.rate | 50/s, 100/m or 5000/h
							executors.mail=;defaults.rate=0/s | defaults.rate | 1 or more
							channels.words.rate=1.5/s | channels.words.rate | whole number
							executors.mail.order=random | executors.mail.order | fifo, priority, fair
							executors.mail.deadline=soon | executors.mail.deadline | 200ms
							executors.mail.capacity=4;executors.mail.max-concurrency=8 | executors.mail.max-concurrency | only 4
							executors.mail.thresholds.heap=80 | executors.mail.thresholds.heap | 80%
							executors.mail=;defaults.thresholds.heap=1.5 | defaults.thresholds.heap | 80%
							executors.mail.thresholds.dbb=0.5 | executors.mail.thresholds.dbb | load-average
							executors.mail.type=elastic;executors.mail.thresholds.cpu=0.5 | executors.mail.thresholds.cpu | elastic
							executors.mail.type=elastic;executors.mail.strategy=reactive | executors.mail.strategy | elastic
							executors.mail.strategy=clever | executors.mail.strategy | predictive
							executors.mail.strategy=reactive;executors.mail.overflow=caller-runs | executors.mail.overflow | bypass the gate
							executors.mail=;default-executor=post | default-executor | [mail]
							executors.mailSender=;executors.mail-sender.capacity=5 | executors.mail-sender.capacity | used twice
							executors.applicationTaskExecutor= | executors.applicationTaskExecutor | used twice
							monitors.meters.db.divided-by=max | monitors.meters.db.gauge | must name a gauge
							monitors.meters.db.gauge=active | monitors.meters.db.gauge | MeterRegistry
							""")
	void namesThePropertyAndTheCure(String properties, String property, String cure) {
		this.app.with(properties.split(";", -1))
			.run((context) -> assertThat(failure(context)).contains("'backpressure." + property + "'", cure));
	}

	@Test
	void givesTheLineOfTheFileAndDoesNotRoundAFraction() {
		this.app.withYaml("backpressure:\n  executors:\n    mail:\n      capacity: 1.5")
			.run((context) -> assertThat(failure(context)).contains("4:17", "whole number", "'1.5'"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "résumé", "отчёт", "mail/bulk", "mail bulk" })
	void nameThatBootWouldAlterMustBeInBrackets(String name) {
		this.app.withYaml("backpressure.executors:\n  " + name + ": { capacity: 5 }")
			.run((context) -> assertThat(failure(context)).contains(name, "brackets"));
		this.app.withYaml("backpressure.executors:\n  '[" + name + "]': { capacity: 5 }")
			.run((context) -> assertThat(TestApplication.queue(context, name).settings().capacity()).isEqualTo(5));
	}

	@Test
	void propagatingContextWithoutItsLibrary() {
		this.app.with("executors.mail.propagate-context=true")
			.withClassLoader(new FilteredClassLoader("io.micrometer.context"))
			.run((context) -> assertThat(failure(context)).contains("mail.propagate-context", "context-propagation"));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void asyncThatNamesNoExecutor(boolean lazy) {
		this.app.with("executors.mail=")
			.withBean(Jobs.class, Jobs::new, (definition) -> definition.setLazyInit(lazy))
			.run((context) -> assertThat(failure(context)).contains("Jobs#", "@Async(\"work\")",
					"backpressure.executors.work", "mail"));
	}

	@Test
	void asyncMayNameAnExecutorOfTheApplicationsOwn() {
		this.app.with("executors.mail=")
			.withBean("work", SimpleAsyncTaskExecutor.class)
			.withBean(Jobs.class)
			.run((context) -> {
				assertThat(context.getBean(Jobs.class).future(() -> "ran").get()).isEqualTo("ran");
				Method future = Jobs.class.getDeclaredMethod("future", Callable.class);
				assertThat(((Advised) context.getBean(Jobs.class)).getAdvisors())
					.filteredOn((advisor) -> ((PointcutAdvisor) advisor).getPointcut()
						.getMethodMatcher()
						.matches(future, Jobs.class))
					.hasSize(1);
			});
	}

	@Test
	@EnabledForJreRange(max = JRE.JAVA_20)
	void virtualThreadsBeforeJava21() {
		this.app.with("executors.mail.virtual-threads=true")
			.run((context) -> assertThat(failure(context)).contains("executors.mail.virtual-threads", "Java 21"));
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void bootPrintsTheAnalysis(CapturedOutput output) {
		SpringApplication application = new SpringApplication(BackpressureAutoConfiguration.class);
		application.setWebApplicationType(WebApplicationType.NONE);
		assertThatThrownBy(() -> application.run("--backpressure.executors.mail.thresholds.heap=80"))
			.hasStackTraceContaining("InvalidConfigurationException");
		assertThat(output.getAll()).contains("APPLICATION FAILED TO START",
				"backpressure.executors.mail.thresholds.heap");
	}

}
