package io.github.backpressure.heap;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import io.github.backpressure.Overflow;

import static org.assertj.core.api.Assertions.assertThat;

/** A loop makes more large parts than the heap holds, and running tasks keep them. */
class UploadHeapTests {

	@ParameterizedTest
	@ValueSource(strings = { "-Xmx96m", "-Xmx256m", "-Xmx512m", "-Xmx256m -XX:+DisableExplicitGC" })
	void everyPartIsSent(String option, @TempDir Path directory) throws Exception {
		SmallJvm.run(List.of("-XX:+UseG1GC " + option, "-XX:+UseSerialGC " + option), directory, UploadHeapTests.class);
	}

	public static void main(String[] arguments) throws Exception {
		SmallJvm.exitOnFailure();
		// An application's own data, and the garbage of its start.
		Ballast live = new Ballast().add(0.3);
		new Ballast().add(0.15).free();
		Turnstile queue = new Turnstile("predictive", 1024);
		queue.executor.queue().reconfigure((settings) -> settings.minConcurrency(1).overflow(Overflow.BLOCK));
		List<Future<Integer>> sent = new ArrayList<>();
		for (int i = 0; i < 80; i++) {
			byte[] part = new byte[8 << 20];
			sent.add(queue.executor.submit(() -> {
				Thread.sleep(400);
				return part.length;
			}));
		}
		for (Future<Integer> part : sent) {
			assertThat(part.get()).isEqualTo(8 << 20);
		}
		queue.close();
		live.free();
	}

}
