package io.github.backpressure.heap;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import io.github.backpressure.autoconfigure.BackpressureCheckpointAutoConfiguration;
import io.github.backpressure.internal.adapter.http.LoopbackServer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.reactive.function.client.WebClient;

import static org.assertj.core.api.Assertions.assertThat;

/** Fetches turn from small to large, in a heap that eight threads would just survive. */
class FetchHeapTests {

	private static final int SMALL = 3000;

	private static final int WIDE = 30;

	@ParameterizedTest
	@ValueSource(strings = { "web-client", "whole", "streamed" })
	void noneFails(String client, @TempDir Path directory) throws Exception {
		SmallJvm.run(List.of("-XX:+UseG1GC", "-XX:+UseSerialGC"), directory, FetchHeapTests.class, client);
	}

	public static void main(String[] args) {
		SmallJvm.exitOnFailure();
		try (LoopbackServer server = new LoopbackServer();
				AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
			TestPropertyValues.of("backpressure.executors.work.type=resource-constraining").applyTo(context);
			context.registerBean(WebClient.class,
					() -> WebClient.builder()
						.clientConnector(new JdkClientHttpConnector())
						.codecs((codecs) -> codecs.defaultCodecs().maxInMemorySize(-1))
						.build());
			context.register(Jobs.class, BackpressureAutoConfiguration.class,
					BackpressureCheckpointAutoConfiguration.class);
			context.refresh();
			Jobs jobs = context.getBean(Jobs.class);
			int percent = (int) (Runtime.getRuntime().maxMemory() / 100);
			switch (args[0]) {
				case "web-client" -> run((bytes) -> jobs.viaWebClient(server.uri(bytes) + "?slow"), 3 * percent);
				case "whole" -> run(jobs::whole, 5 * percent);
				default -> {
					run((bytes) -> jobs.streamed(bytes, Jobs::latency), 5 * percent);
					runsWide(jobs);
				}
			}
		}
		System.exit(0);
	}

	private static void run(IntFunction<CompletableFuture<Integer>> job, int largeBytes) {
		List<Integer> sizes = IntStream.range(0, 660).mapToObj((i) -> (i < 600) ? SMALL : largeBytes).toList();
		assertThat(sizes.stream().map(job::apply).toList()).map(CompletableFuture::join).isEqualTo(sizes);
	}

	/** No task's wait ends until far more than the baseline are in theirs. */
	private static void runsWide(Jobs jobs) {
		IntStream.range(0, 1000)
			.mapToObj((i) -> jobs.steady(64 << 10, Jobs::latency))
			.toList()
			.forEach(CompletableFuture::join);
		CountDownLatch waiting = new CountDownLatch(WIDE);
		CompletableFuture<Void> all = new CompletableFuture<>();
		List<CompletableFuture<Integer>> results = IntStream.range(0, WIDE)
			.mapToObj((i) -> jobs.steady(64 << 10, () -> {
				waiting.countDown();
				if (waiting.getCount() == 0) {
					all.complete(null);
				}
				all.join();
			}))
			.toList();
		assertThat(results).allSatisfy((result) -> assertThat(result).succeedsWithin(60, TimeUnit.SECONDS));
	}

	static class Jobs {

		private static final int PIECE = 8192;

		private final WebClient client;

		Jobs(WebClient client) {
			this.client = client;
		}

		@Async("work")
		CompletableFuture<Integer> viaWebClient(String uri) {
			return use(this.client.get().uri(uri).retrieve().bodyToMono(byte[].class).block());
		}

		@Async("work")
		CompletableFuture<Integer> whole(int bytes) {
			return use(Checkpoints.await(() -> {
				latency();
				return new byte[bytes];
			}));
		}

		/**
		 * Guards only the wait for the answer, and reads the data between checkpoints.
		 */
		@Async("work")
		CompletableFuture<Integer> streamed(int bytes, Runnable answer) {
			Checkpoints.await(answer::run);
			List<byte[]> pieces = new ArrayList<>();
			for (int left = bytes; left > 0; left -= PIECE) {
				Checkpoints.pass();
				pieces.add(new byte[Math.min(left, PIECE)]);
			}
			Checkpoints.await(Jobs::latency);
			return CompletableFuture.completedFuture(pieces.stream().mapToInt((piece) -> piece.length).sum());
		}

		@Async("work")
		CompletableFuture<Integer> steady(int bytes, Runnable answer) {
			return streamed(bytes, answer);
		}

		private static CompletableFuture<Integer> use(byte[] document) {
			Checkpoints.await(Jobs::latency);
			return CompletableFuture.completedFuture(document.length);
		}

		private static void latency() {
			LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(30));
		}

	}

}
