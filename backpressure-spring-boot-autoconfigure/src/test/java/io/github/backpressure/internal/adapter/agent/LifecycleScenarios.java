package io.github.backpressure.internal.adapter.agent;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.stream.Stream;

import io.github.backpressure.autoconfigure.TestApplication;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

/** When the JVM is instrumented. {@link CheckpointAgentTests} runs these. */
class LifecycleScenarios {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@RegisterExtension
	final ObservedTask task = new ObservedTask();

	@AutoClose
	private final EchoServer server = new EchoServer();

	private final ApplicationContextRunner runner = this.app.with("checkpoints.agent=true");

	LifecycleScenarios() throws IOException {
	}

	@Test
	void agentStaysUntilTheLastContextCloses() throws IOException {
		this.runner.run((first) -> {
			this.runner.run((second) -> assertThat(waitsOfACall()).isEqualTo(2));
			assertThat(waitsOfACall()).isEqualTo(2);
		});
		assertThat(waitsOfACall()).isZero();
	}

	@Test
	void lazyContextInstallsTheAgent() {
		this.runner
			.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
			.run((context) -> assertThat(waitsOfACall()).isEqualTo(2));
	}

	@Test
	void agentIsOffByDefaultAndWithoutCheckpoints() {
		this.app.with().run((context) -> assertThat(waitsOfACall()).isZero());
		this.app.with("checkpoints.agent=true", "checkpoints.enabled=false")
			.run((context) -> assertThat(waitsOfACall()).isZero());
	}

	@Test
	@SuppressWarnings("DirectInvocationOnMock") // The mock is what is tested.
	void mockitoInstrumentsTheSameClass() {
		Socket mock = mock();
		given(mock.getPort()).willReturn(7);
		this.runner.run((context) -> {
			assertThat(waitsOfACall()).isEqualTo(2);
			mock.connect(this.server.address(), 0);
			assertThat(mock.getPort()).isEqualTo(7);
		});
		assertThat(mock.getPort()).isEqualTo(7);
	}

	@Test
	void secondCopyOfTheLibraryLeavesOursAloneAndIsUnloaded() {
		this.runner.run((context) -> {
			WeakReference<ClassLoader> copy = useAndCloseACopy();
			assertThat(waitsOfACall()).isEqualTo(2);
			await().until(() -> {
				System.gc();
				return copy.refersTo(null);
			});
		});
	}

	private WeakReference<ClassLoader> useAndCloseACopy() throws Exception {
		URL[] jars = Stream.of(CheckpointAgent.class, ByteBuddy.class, ByteBuddyAgent.class)
			.map((type) -> type.getProtectionDomain().getCodeSource().getLocation())
			.toArray(URL[]::new);
		try (URLClassLoader loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
			Class<?> agent = loader.loadClass(CheckpointAgent.class.getName());
			agent.getMethod("acquire").invoke(null);
			assertThat(waitsOfACall()).isEqualTo(2);
			agent.getMethod("release").invoke(null);
			return new WeakReference<>(loader);
		}
	}

	private int waitsOfACall() throws IOException {
		assertThat(this.server.call()).isOne();
		return this.task.drain().size();
	}

}
