package io.github.backpressure.heap;

import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.stream.Stream;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.executor.BackpressureExecutor;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs in a small JVM. Each job takes memory that its allocation does not show, of which
 * eight threads take little.
 */
final class BufferScenarios {

	private static final int MB = 1 << 20;

	private static final ThreadLocal<byte[]> BUFFER = ThreadLocal.withInitial(() -> new byte[4 * MB]);

	private BufferScenarios() {
	}

	public static void main(String[] args) throws Exception {
		SmallJvm.exitOnFailure();
		Callable<Integer> job = switch (args[0]) {
			case "file" -> () -> upload(Files.readAllBytes(Path.of(args[1])));
			case "thread-local" -> () -> upload(BUFFER.get());
			default -> () -> upload(new byte[MB]);
		};
		try (BackpressureExecutor executor = BackpressureExecutor.builder("uploads")
			.settings(QueueSettings.resourceConstraining().build())
			.build()) {
			List<Future<Integer>> results = Stream.generate(() -> executor.submit(job)).limit(800).toList();
			for (Future<Integer> result : results) {
				assertThat(result.get()).isPositive();
			}
		}
	}

	private static int upload(byte[] body) throws InterruptedException {
		try {
			// A service's latency, which makes it worth running many jobs at once.
			Checkpoints.await(() -> Thread.sleep(100));
			return body.length;
		}
		finally {
			Reference.reachabilityFence(body);
		}
	}

}
