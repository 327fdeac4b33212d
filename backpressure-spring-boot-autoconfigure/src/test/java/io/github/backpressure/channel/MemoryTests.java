package io.github.backpressure.channel;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.backpressure.Overflow;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs floods in a JVM whose heap could not hold sixteen bytes for each item. */
class MemoryTests {

	@ParameterizedTest
	@ValueSource(strings = { "cancels", "keys" })
	void memoryStaysFlat(String flood) throws Exception {
		Process process = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
				"-Xmx16m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError", "-cp",
				System.getProperty("java.class.path"), Flood.class.getName(), flood)
			.redirectErrorStream(true)
			.start();
		try {
			assertThat(process.waitFor(3, TimeUnit.MINUTES)).isTrue();
			assertThat(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
				.contains(flood.equals("cancels") ? "cancelled=10000000" : "completed=1000000");
		}
		finally {
			process.destroyForcibly();
		}
	}

	static final class Flood {

		private Flood() {
		}

		public static void main(String[] args) {
			boolean cancels = args[0].equals("cancels");
			Semaphore workers = new Semaphore(cancels ? 0 : Integer.MAX_VALUE);
			Channel<Integer, Object> channel = new Channels().named("flood", Integer.class)
				.transport((settings) -> settings.capacity(1000)
					.overflow(Overflow.BLOCK)
					.blockTimeout(Duration.ofMinutes(1)))
				.serializeBy((item) -> (cancels && item % 2 == 0) ? -1 : item)
				.deduplicateBy((item) -> item)
				.build((item, attempt) -> {
					workers.acquire();
					return item;
				});
			try (channel) {
				if (cancels) {
					// Holds the worker, and the key that every second item waits behind.
					channel.send(-1);
					IntStream.range(0, 10_000_000).forEach((item) -> channel.send(item).cancel());
					workers.release();
				}
				else {
					IntStream.range(0, 1_000_000).forEach(channel::send);
				}
			}
			channel.queue()
				.snapshot()
				.outcomes()
				.forEach((outcome, count) -> System.out.println(outcome.label() + "=" + count));
		}

	}

}
