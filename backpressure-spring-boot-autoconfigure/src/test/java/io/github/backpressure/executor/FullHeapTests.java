package io.github.backpressure.executor;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import org.jctools.queues.MessagePassingQueue;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class FullHeapTests {

	@ParameterizedTest
	@CsvSource({ "ELASTIC, PRIORITY", "RESOURCE_CONSTRAINING, FIFO" })
	void aTaskThatFillsTheHeapCostsNoFutureSlotOrPlace(String type, String order, @TempDir Path directory)
			throws Exception {
		Path output = directory.resolve("output.txt");
		Process program = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
				"-Xmx16m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath(), FullHeap.class.getName(),
				type, order)
			.redirectErrorStream(true)
			.redirectOutput(output.toFile())
			.start();
		try {
			assertThat(program.waitFor()).as(Files.readString(output)).isZero();
		}
		finally {
			program.destroyForcibly();
		}
	}

	/** The index of each further jar would take a share of the small heap. */
	private static String classPath() throws URISyntaxException {
		List<String> entries = new ArrayList<>();
		for (Class<?> type : List.of(FullHeap.class, BackpressureExecutor.class, MessagePassingQueue.class)) {
			entries.add(Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
		}
		return String.join(File.pathSeparator, entries);
	}

}
