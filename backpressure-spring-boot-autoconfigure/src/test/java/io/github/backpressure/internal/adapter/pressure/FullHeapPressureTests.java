package io.github.backpressure.internal.adapter.pressure;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;

class FullHeapPressureTests {

	@Test
	void pressureAndResourcesAreStillPolledAfterTheHeapWasFull(@TempDir Path directory) throws Exception {
		Path output = directory.resolve("output.txt");
		Process program = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
				"-Xmx32m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"),
				Program.class.getName())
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

	static final class Program {

		private static volatile Object[] ballast;

		private static volatile Thread dead;

		public static void main(String[] args) throws Exception {
			Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> dead = thread);
			Semaphore polls = new Semaphore(0);
			Semaphore samples = new Semaphore(0);
			PressureWatch watch = new PressureWatch(() -> {
				polls.release();
				return InstantSource.system().instant();
			}, new Watermarks(0.8, 0.5), (event) -> {
			});
			watch.watch(BackpressureExecutor.builder("idle").settings(QueueSettings.elastic().build()).build().queue());
			ResourceSampler sampler = ResourceSampler.builder().monitor("counting", () -> {
				samples.release();
				return Map.of("db", 0.1);
			}).build();
			sampler.start();
			polls.acquire();
			keepHeapFull(TimeUnit.MILLISECONDS.toNanos(1500));
			polls.drainPermits();
			samples.drainPermits();
			boolean polled = polls.tryAcquire(2, 20, TimeUnit.SECONDS) && samples.tryAcquire(2, 20, TimeUnit.SECONDS);
			System.out.println("Polled again: " + polled + "; thread that died: " + dead);
			System.exit((polled && dead == null) ? 0 : 1);
		}

		/** Takes every byte that comes free, for several of the threads' periods. */
		private static void keepHeapFull(long nanos) {
			int slots = 1 << 16;
			for (long end = System.nanoTime() + nanos; slots > 1 || System.nanoTime() - end < 0;) {
				try {
					Object[] link = new Object[slots];
					link[0] = ballast;
					ballast = link;
				}
				catch (OutOfMemoryError ex) {
					end = (slots > 1) ? System.nanoTime() + nanos : end;
					slots = Math.max(1, slots / 4);
				}
			}
			ballast = null;
		}

	}

}
