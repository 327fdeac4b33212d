package io.github.backpressure.bench.harness;

import java.time.Duration;
import java.util.stream.Stream;

import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.DeferredImportSelector;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.util.ClassUtils;

/** A Spring Boot application around the executor under test, with meters on. */
public final class BenchApplication {

	/** The bean name of the executor under test. */
	public static final String EXECUTOR = "bench";

	private final SpringApplicationBuilder builder = new SpringApplicationBuilder().bannerMode(Banner.Mode.OFF)
		.registerShutdownHook(false)
		// The name keeps the sample's application.yml out.
		.properties("spring.config.name=bench", "logging.level.root=error");

	private final Subject subject;

	private int capacity = Peers.CAPACITY;

	private boolean sheds;

	private int executors = 1;

	public BenchApplication(Subject subject, Class<?>... beans) {
		this.subject = subject;
		this.builder.sources(beans);
	}

	/** Sets our capacity, or the queue size of a peer. */
	public BenchApplication capacity(int capacity) {
		this.capacity = capacity;
		return this;
	}

	/** Sheds load: ours by the deadline, a peer by refusing what its size cannot hold. */
	public BenchApplication shedding(Duration deadline) {
		this.sheds = true;
		if (this.subject.isOurs()) {
			set(EXECUTOR, "deadline", deadline);
			return this;
		}
		return capacity(this.subject.size());
	}

	/** Adds properties, each written {@code name=value}. */
	public BenchApplication properties(String... properties) {
		this.builder.properties(properties);
		return this;
	}

	/** Sets whether the subject {@code ours} has the agent. */
	public BenchApplication agent(boolean agent) {
		return (agent && this.subject.equals(Subject.OURS)) ? properties("backpressure.checkpoints.agent=true") : this;
	}

	/** Sets how many such executors there are. */
	public BenchApplication executors(int executors) {
		this.executors = executors;
		return this;
	}

	/** Starts with no more auto-configuration than executors and meters need. */
	public ConfigurableApplicationContext start() {
		return run(this.builder.sources(Minimal.class).web(WebApplicationType.NONE));
	}

	/** Starts with the actuator on a free loopback port. */
	public ConfigurableApplicationContext startWeb() {
		return run(this.builder.sources(Web.class)
			.properties("server.address=127.0.0.1", "server.port=0",
					"management.endpoints.web.exposure.include=queues,prometheus"));
	}

	private ConfigurableApplicationContext run(SpringApplicationBuilder application) {
		application.properties("backpressure.enabled=" + this.subject.isOurs());
		for (int i = 0; i < this.executors; i++) {
			String name = (i == 0) ? EXECUTOR : EXECUTOR + i;
			if (this.subject.isOurs()) {
				declareOurs(name);
			}
			else {
				application.initializers((GenericApplicationContext context) -> context.getBeanFactory()
					.registerSingleton(name, Peers.create(this.subject, this.capacity, this.sheds)));
			}
		}
		return application.run();
	}

	private void declareOurs(String name) {
		set(name, "type", (this.subject.size() > 0) ? "elastic" : "resource-constraining");
		if (this.subject.size() > 0) {
			set(name, "max-concurrency", this.subject.size());
		}
		if (this.capacity != Peers.CAPACITY) {
			set(name, "capacity", this.capacity);
		}
	}

	private void set(String executor, String setting, Object value) {
		this.builder.properties("backpressure.executors." + executor + "." + setting + "=" + value);
	}

	@EnableAsync
	@Import(StarterAndMeters.class)
	static class Minimal {

	}

	@EnableAsync
	@EnableAutoConfiguration
	static class Web {

	}

	static class StarterAndMeters implements DeferredImportSelector {

		private static final String WANTED = "io\\.github\\.backpressure\\..*"
				+ "|.*\\.(Metrics|CompositeMeterRegistry|PrometheusMetricsExport)AutoConfiguration";

		@Override
		public String[] selectImports(AnnotationMetadata metadata) {
			Class<?>[] wanted = ImportCandidates.load(AutoConfiguration.class, null)
				.getCandidates()
				.stream()
				.filter((name) -> name.matches(WANTED))
				.map((name) -> ClassUtils.resolveClassName(name, null))
				.toArray(Class<?>[]::new);
			return Stream.of(Configurations.getClasses(AutoConfigurations.of(wanted)))
				.map(Class::getName)
				.toArray(String[]::new);
		}

	}

}
