package io.github.backpressure.executor;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import org.jctools.queues.MessagePassingQueue;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** The library in a class loader of its own, as in a WAR that is redeployed. */
class UnloadingTests {

	@Test
	void closedQueuesLeaveNoThreadAndLetTheirClassLoaderGo() throws Exception {
		Reference<ClassLoader> loader = deployAndUndeploy();
		await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(500)).untilAsserted(() -> {
			System.gc();
			assertThat(loader.get()).isNull();
		});
	}

	private Reference<ClassLoader> deployAndUndeploy() throws Exception {
		URL[] classPath = List.of(Application.class, BackpressureExecutor.class, MessagePassingQueue.class)
			.stream()
			.map((type) -> type.getProtectionDomain().getCodeSource().getLocation())
			.toArray(URL[]::new);
		// Not closed, as its last threads may still load classes.
		URLClassLoader loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader());
		Callable<?> application = (Callable<?>) loader.loadClass(Application.class.getName())
			.getConstructor()
			.newInstance();
		assertThat(application.call()).isEqualTo("ran");
		return new WeakReference<>(loader);
	}

	public static final class Application implements Callable<String> {

		@Override
		public String call() throws Exception {
			try (Channel<String, String> channel = new Channels().named("texts", String.class, String.class)
				.build((item, attempt) -> item)) {
				channel.send("text").completion().get();
			}
			BackpressureExecutor executor = BackpressureExecutor.builder("gated")
				.settings(QueueSettings.resourceConstraining().maxConcurrency(1).build())
				.build();
			Future<String> result = executor.submit(() -> CompletableFuture.supplyAsync(() -> "ran", executor).join());
			result.get();
			// Nobody waits for this one to terminate.
			executor.submit(() -> LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10)));
			executor.shutdown();
			return result.get();
		}

	}

}
