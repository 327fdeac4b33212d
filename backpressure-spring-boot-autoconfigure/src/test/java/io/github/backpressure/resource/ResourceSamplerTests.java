package io.github.backpressure.resource;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

import io.github.backpressure.internal.support.Loads;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

class ResourceSamplerTests {

	@RegisterExtension
	final Warnings warnings = new Warnings();

	private final SimulatedMachine machine = new SimulatedMachine();

	private final ResourceSampler.Builder simulation = ResourceSampler.builder()
		.machine(this.machine)
		.monitorExecutor(Runnable::run);

	@ParameterizedTest
	@ValueSource(ints = { 1, 2, 3, 4, 8 })
	void cpuThatAlternatesBetweenTenAndNinetyPercentStaysBelowTheThreshold(int samplesPerPhase) {
		ResourceSampler sampler = this.simulation.build();
		sampler.sample();
		for (int i = 0; i < 400; i++) {
			double load = ((i / samplesPerPhase) % 2 == 0) ? 0.9 : 0.1;
			Readings readings = step(sampler, load);
			assertThat(readings.latest("cpu")).isCloseTo(load, within(1e-6));
			assertThat(readings.smoothed("cpu")).isLessThan(0.85);
		}
	}

	@Test
	void sustainedCpuPassesTheThresholdWithinThreeSeconds() {
		ResourceSampler sampler = this.simulation.build();
		sampler.sample();
		for (int i = 0; i < 12; i++) {
			step(sampler, 0.95);
		}
		assertThat(sampler.readings().smoothed("cpu")).isBetween(0.85, 0.95);
	}

	static Stream<ResourceMonitor> brokenMonitors() {
		return Stream.of(() -> Map.of("db", -1.0), () -> Map.of("db", Double.NaN),
				() -> Map.of("db", Double.POSITIVE_INFINITY), () -> Collections.singletonMap("db", null),
				() -> Collections.singletonMap(null, 0.5), Map::of, () -> null, () -> {
					throw new IllegalStateException("down");
				}, () -> {
					throw new NoClassDefFoundError("driver");
				});
	}

	@ParameterizedTest
	@MethodSource("brokenMonitors")
	void brokenMonitorIsUnavailableAndLoggedOnceForEachEpisode(ResourceMonitor broken) {
		AtomicReference<ResourceMonitor> current = new AtomicReference<>();
		ResourceSampler sampler = this.simulation.monitor("flaky", () -> current.get().loads())
			.monitor("steady", () -> Map.of("disk", 0.2))
			.build();
		for (int episode = 1; episode <= 2; episode++) {
			current.set(() -> Map.of("db", 0.99));
			assertThat(step(sampler, 0).smoothed("db")).isEqualTo(0.99);
			current.set(broken);
			for (int i = 0; i < 5; i++) {
				Readings readings = step(sampler, 0);
				assertThat(readings.latest()).containsEntry("db", Double.NaN).containsEntry("disk", 0.2);
				assertThat(readings.smoothed("db")).isNaN();
			}
			assertThat(this.warnings.messages()).hasSize(episode).allMatch((message) -> message.contains("'flaky'"));
		}
	}

	@Test
	void monitorThatHangsTakesOneThreadAndDelaysNoOther() {
		CompletableFuture<Double> release = new CompletableFuture<>();
		AtomicInteger calls = new AtomicInteger();
		AtomicReference<Double> disk = new AtomicReference<>(0.1);
		try (ResourceSampler sampler = ResourceSampler.builder()
			.machine(this.machine)
			.monitor("hung", () -> Map.of("db", (calls.incrementAndGet() == 1) ? Double.valueOf(0.99) : release.join()))
			.monitor("steady", () -> Map.of("disk", disk.get()))
			.build()) {
			sampler.start();
			await().until(() -> calls.get() == 2);
			sampler.sample();
			assertThat(sampler.readings().latest("db")).isEqualTo(0.99);
			this.machine.run(MonitorGuard.TIMEOUT.plusMillis(1), 0);
			disk.set(0.7);
			await()
				.until(() -> Double.isNaN(sampler.readings().latest("db")) && sampler.readings().latest("disk") == 0.7);
			sampler.stop();
			sampler.start();
			assertThat(calls).hasValue(2);
			assertThat(this.warnings.messages()).filteredOn((message) -> message.contains("'hung'"))
				.singleElement()
				.asString()
				.contains("did not answer within 3 s");
			release.complete(0.3);
			await().until(() -> sampler.readings().latest("db") == 0.3);
		}
		finally {
			release.complete(0.3);
		}
	}

	@Test
	void monitorIsCalledAgainWhenItsExecutorHasLostACall() {
		AtomicInteger handOffs = new AtomicInteger();
		ResourceSampler sampler = this.simulation.monitor("db", () -> Map.of("db", 0.4)).monitorExecutor((call) -> {
			if (handOffs.incrementAndGet() > 1) {
				call.run();
			}
		}).build();
		sampler.sample();
		assertThat(step(sampler, 0).latest("db")).isNaN();
		this.machine.run(MonitorGuard.TIMEOUT, 0);
		assertThat(step(sampler, 0).latest("db")).isEqualTo(0.4);
		assertThat(handOffs).hasValue(2);
	}

	@Test
	void laterMonitorWinsInAnyLetterCase() {
		Readings readings = step(this.simulation.monitor("a", () -> Map.of("DB", 0.1, "Cpu", 0.6))
			.monitor("b", () -> Map.of("db", 0.2))
			.build(), 0);
		assertThat(readings.latest()).containsEntry("db", 0.2).containsEntry("cpu", 0.6);
		assertThat(readings.overridden()).containsExactly("cpu");
	}

	@Test
	void namesThatKeepChangingAreBounded() {
		AtomicInteger next = new AtomicInteger();
		ResourceSampler sampler = this.simulation.monitor("churn", () -> Map.of("r" + next.incrementAndGet(), 0.5))
			.build();
		for (int i = 0; i < 500; i++) {
			step(sampler, 0);
		}
		assertThat(sampler.resources()).filteredOn((name) -> name.startsWith("r")).hasSize(Loads.MAX_RESOURCES);
		assertThat(this.warnings.messages()).filteredOn((message) -> message.contains("more than 100")).hasSize(1);
	}

	@Test
	void declaredNamesAreKnownWhileTheirMonitorFails() {
		ResourceSampler sampler = this.simulation.monitor("db", new ResourceMonitor() {

			@Override
			public Map<String, Double> loads() {
				throw new IllegalStateException("down");
			}

			@Override
			public Set<String> resources() {
				return Set.of("DB");
			}

		}).build();
		sampler.sample();
		assertThat(sampler.resources()).contains("db", "cpu", "heap", "load-average", "io-pressure",
				"container-memory");
		assertThat(sampler.hasSilentMonitors()).isFalse();
	}

	@Test
	void monitorOfAMissingFileIsSilent(@TempDir Path directory) {
		ResourceSampler sampler = this.simulation.monitor("file", ResourceMonitors.file(directory.resolve("load.csv")))
			.build();
		sampler.sample();
		assertThat(sampler.hasSilentMonitors()).isTrue();
		assertThat(this.warnings.messages()).singleElement().asString().contains("load.csv", "does not exist");
	}

	@Test
	void resourcesAreAvailableOnlyWhileItRunsAndItRestarts() {
		try (ResourceSampler sampler = this.simulation.monitor("db", () -> Map.of("db", 0.9)).build()) {
			assertThat(sampler.readings().smoothed("heap")).isNaN();
			for (int i = 0; i < 2; i++) {
				sampler.start();
				assertThat(sampler.readings().smoothed("db")).isEqualTo(0.9);
				sampler.stop();
				assertThat(sampler.readings().smoothed().values()).allMatch((load) -> load.isNaN());
			}
		}
	}

	@Test
	void restartAsksAMonitorWhoseCallTheStopAbandoned() {
		Thread starter = Thread.currentThread();
		AtomicBoolean stopped = new AtomicBoolean();
		try (ResourceSampler sampler = this.simulation.monitorExecutor((call) -> new Thread(call).start())
			.monitor("db", () -> {
				await().pollInterval(Duration.ofMillis(1))
					.until(() -> stopped.get() && starter.getState() == Thread.State.TIMED_WAITING);
				return Map.of("db", 0.9);
			})
			.build()) {
			sampler.sample();
			sampler.stop();
			stopped.set(true);
			sampler.start();
			assertThat(sampler.readings().smoothed("db")).isEqualTo(0.9);
		}
	}

	@Test
	void oneDaemonThreadSamplesAndMonitorsRunElsewhere() {
		Set<Thread> sampling = ConcurrentHashMap.newKeySet();
		Set<Thread> monitoring = ConcurrentHashMap.newKeySet();
		AtomicInteger samples = new AtomicInteger();
		try (ResourceSampler sampler = ResourceSampler.builder().monitor("db", () -> {
			monitoring.add(Thread.currentThread());
			return Map.of("db", 0.5);
		}).build()) {
			sampler.start();
			sampler.start();
			sampler.addListener(() -> {
				throw new IllegalStateException("a broken listener");
			});
			Runnable listener = () -> {
				sampling.add(Thread.currentThread());
				samples.incrementAndGet();
			};
			sampler.addListener(listener);
			await().until(() -> samples.get() >= 3);
			sampler.removeListener(listener);
		}
		assertThat(sampling).singleElement().matches(Thread::isDaemon);
		assertThat(monitoring).isNotEmpty().doesNotContainAnyElementsOf(sampling).allMatch(Thread::isDaemon);
		await().until(() -> Stream.concat(sampling.stream(), monitoring.stream()).noneMatch(Thread::isAlive));
	}

	private Readings step(ResourceSampler sampler, double cpu) {
		this.machine.run(ResourceSampler.PERIOD, cpu * this.machine.cores);
		sampler.sample();
		return sampler.readings();
	}

}
