package io.github.backpressure.heap;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uploads that would run out of memory on many more threads than the baseline. */
class BufferTests {

	@TempDir
	Path directory;

	@Test
	void theBuffersThatTheJdkKeepsForEachThreadFitTheDirectMemory() throws Exception {
		Path file = Files.write(this.directory.resolve("document"), new byte[300_000]);
		SmallJvm.run(List.of("-XX:MaxDirectMemorySize=10m"), this.directory, BufferScenarios.class, "file",
				file.toString());
	}

	@Test
	void threadLocalBuffersFitTheHeap() throws Exception {
		SmallJvm.run(List.of("-Xmx128m -XX:+UseG1GC", "-Xmx128m -XX:+UseSerialGC"), this.directory,
				BufferScenarios.class, "thread-local");
	}

	@Test
	void arraysThatTakeTwiceTheirSizeOnG1FitTheHeap() throws Exception {
		SmallJvm.run(List.of("-Xmx128m -XX:+UseG1GC"), this.directory, BufferScenarios.class, "array");
	}

}
