package io.github.backpressure.resource;

import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class HeapMonitorTests {

	private final SimulatedMachine machine = new SimulatedMachine();

	private final HeapMonitor monitor = new HeapMonitor(this.machine);

	@Test
	void garbageBetweenCollectionsDoesNotShow() {
		for (int i = 0; i < 10; i++) {
			this.machine.collect(20, false);
			this.machine.usedHeap = 95;
			assertThat(read()).isEqualTo(0.2);
		}
	}

	@Test
	void promotedGarbageThatIsSoonCollectedDoesNotShow() {
		for (int usedAfter : new int[] { 20, 55, 85, 20, 60, 90, 20 }) {
			this.machine.collect(usedAfter, false);
			assertThat(read()).isEqualTo(0.2);
		}
	}

	@Test
	void riseShowsAfterASecondOrAtOnceAfterAFullCollection() {
		this.machine.collect(20, false);
		read();
		this.machine.collect(70, false);
		assertThat(IntStream.range(0, 5).mapToObj((i) -> read())).containsExactly(0.2, 0.2, 0.2, 0.2, 0.7);
		this.machine.collect(90, true);
		assertThat(read()).isEqualTo(0.9);
	}

	@Test
	void spaceFreedOutsideACountedCollectionStaysFree() {
		this.machine.collect(90, false);
		this.machine.usedHeap = 30;
		assertThat(read()).isEqualTo(0.3);
		this.machine.usedHeap = 95;
		assertThat(IntStream.range(0, 8).mapToObj((i) -> read())).containsOnly(0.3);
	}

	@ParameterizedTest
	@ValueSource(strings = { "G1", "Serial", "Parallel", "Z" })
	void realCollectorReadsLiveDataAndNotGarbage(String collector) throws Exception {
		Properties result = fork("-XX:+Use" + collector + "GC");
		assertThat(number(result, "churning")).isBetween(0.15, 0.8).isLessThan(number(result, "used"));
		assertThat(number(result, "kept")).isBetween(0.85, 1.0);
		assertThat(number(result, "freed")).isLessThan(0.2);
		assertThat(result).containsEntry("full", "true");
	}

	@Test
	void runtimeWithoutTheExtendedManagementModuleStillReadsTheHeap() throws Exception {
		Properties result = fork("--limit-modules=java.management");
		assertThat(number(result, "freed")).isBetween(0.0, 0.2);
		assertThat(result).containsEntry("full", "true");
	}

	private double read() {
		this.machine.run(ResourceSampler.PERIOD, 0);
		return this.monitor.load();
	}

	private static double number(Properties result, String key) {
		return Double.parseDouble(result.getProperty(key));
	}

	private static Properties fork(String option) throws Exception {
		// With fixed spaces, Parallel keeps promoting, and so keeps collecting its old
		// one.
		Process process = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(), option,
				"-XX:-UseAdaptiveSizePolicy", "-Xms128m", "-Xmx128m", "-cp", System.getProperty("java.class.path"),
				HeapWorkload.class.getName())
			.redirectErrorStream(true)
			.start();
		try {
			String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
			assertThat(process.waitFor()).as(output).isZero();
			Properties result = new Properties();
			result.load(new StringReader(output));
			return result;
		}
		finally {
			process.destroyForcibly();
		}
	}

}
