package io.github.backpressure.internal.adapter.agent;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;

import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.backpressure.Checkpoints;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

/** Sockets under the agent. {@link CheckpointAgentTests} runs these. */
class SocketScenarios {

	@RegisterExtension
	final ObservedTask task = new ObservedTask();

	@AutoClose
	private final EchoServer server = new EchoServer();

	@AutoClose
	private final Socket socket = new Socket();

	SocketScenarios() throws IOException {
	}

	@BeforeAll
	static void instrument() {
		CheckpointAgent.acquire();
	}

	@AfterAll
	static void restore() throws Exception {
		CheckpointAgent.release();
	}

	@Test
	void readAfterAWriteIsForAReplyAndTheNextForAStream() throws IOException {
		this.socket.connect(this.server.address());
		assertThat(this.task.drain()).containsExactly("REPLY");
		for (int call = 0; call < 2; call++) {
			echoTwoBytes(this.socket);
			assertThat(this.task.drain()).containsExactly("REPLY", "STREAM");
		}
	}

	@Test
	void channelWaitsOnlyWhileItBlocks() throws IOException {
		try (SocketChannel channel = SocketChannel.open(this.server.address())) {
			assertThat(this.task.drain()).containsExactly("REPLY");
			channel.write(ByteBuffer.allocate(2));
			assertThat(channel.read(ByteBuffer.allocate(1))).isOne();
			assertThat(channel.read(new ByteBuffer[] { ByteBuffer.allocate(1) })).isOne();
			echoTwoBytes(channel.socket());
			assertThat(this.task.drain()).containsExactly("REPLY", "STREAM", "REPLY", "STREAM");
			channel.configureBlocking(false);
			assertThat(channel.read(ByteBuffer.allocate(1))).isZero();
			assertThat(this.task.drain()).isEmpty();
		}
	}

	@Test
	void tlsWaitsOnceForEachRecordAndPausesOutsideItsLocks(@TempDir Path directory) throws Exception {
		SSLContext tls = selfSigned(directory.resolve("keys.p12"));
		List<LockInfo> held = new ArrayList<>();
		this.task.pauseWith(() -> held.addAll(heldLocks()));
		try (EchoServer secure = new EchoServer(tls.getServerSocketFactory());
				SSLSocket client = (SSLSocket) tls.getSocketFactory().createSocket()) {
			client.connect(secure.address());
			client.startHandshake();
			assertThat(this.task.drain()).containsExactly("REPLY", "REPLY");
			client.getOutputStream().write(new byte[100]);
			for (int i = 0; i < 50; i++) {
				assertThat(client.getInputStream().read()).isZero();
			}
			assertThat(this.task.drain()).containsExactly("REPLY");
			assertThat(held).isEmpty();
		}
	}

	@Test
	void otherThreadsPassNoCheckpoint() throws Exception {
		FutureTask<Integer> call = new FutureTask<>(this.server::call);
		new Thread(call).start();
		assertThat(call.get()).isOne();
		assertThat(this.task.drain()).isEmpty();
	}

	@Test
	void waitThatIsGuardedAlreadyCountsOnce() throws IOException {
		assertThat(Checkpoints.await(this.server::call)).isOne();
		assertThat(this.task.drain()).containsExactly("CALL");
	}

	@Test
	void callMadeDuringAPauseDoesNotEnterTheGateAgain() throws IOException {
		this.task.pauseWith(() -> assertThatNoException().isThrownBy(this.server::call));
		this.socket.connect(this.server.address());
		assertThat(this.task.drain()).containsExactly("REPLY");
	}

	@Test
	void pauseIsNoPartOfTheReadTimeout() throws IOException {
		this.socket.connect(this.server.address());
		this.socket.getOutputStream().write(new byte[] { 1, 2, 3 });
		assertThat(this.socket.getInputStream().read()).isOne();
		this.socket.setSoTimeout(10);
		this.task.pauseWith(() -> Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50)));
		assertThat(this.socket.getInputStream().read()).isEqualTo(2);
		assertThat(this.socket.getInputStream().read()).isEqualTo(3);
	}

	@Test
	void failedReadEndsItsWaitAndKeepsItsException() throws IOException {
		this.socket.connect(this.server.address());
		this.socket.setSoTimeout(1);
		assertThatExceptionOfType(SocketTimeoutException.class).isThrownBy(this.socket.getInputStream()::read);
		assertThat(this.task.drain()).containsExactly("REPLY", "REPLY", "abort");
	}

	@Test
	void interruptedPauseDeliversAReplyButClosesAStream() throws IOException {
		this.task.pauseWith(() -> {
			throw new CancellationException();
		});
		this.socket.connect(this.server.address());
		this.socket.getOutputStream().write(new byte[] { 1, 2 });
		assertThat(this.socket.getInputStream().read()).isOne();
		assertThatExceptionOfType(InterruptedIOException.class).isThrownBy(this.socket.getInputStream()::read);
		assertThat(this.socket.isClosed()).isTrue();
	}

	private static void echoTwoBytes(Socket socket) throws IOException {
		socket.getOutputStream().write(new byte[] { 1, 2 });
		assertThat(socket.getInputStream().read()).isOne();
		assertThat(socket.getInputStream().read()).isEqualTo(2);
	}

	private static List<LockInfo> heldLocks() {
		ThreadInfo thread = ManagementFactory.getThreadMXBean()
			.getThreadInfo(new long[] { Thread.currentThread().getId() }, true, true)[0];
		List<LockInfo> locks = new ArrayList<>(List.of(thread.getLockedSynchronizers()));
		locks.addAll(List.of(thread.getLockedMonitors()));
		return locks;
	}

	private static SSLContext selfSigned(Path file) throws Exception {
		String password = "for-tests";
		Process keytool = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
				"-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-keystore", file.toString(), "-storepass",
				password)
			.inheritIO()
			.start();
		assertThat(keytool.waitFor()).isZero();
		KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
		KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
		keys.init(store, password.toCharArray());
		TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
		trust.init(store);
		SSLContext context = SSLContext.getInstance("TLS");
		context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
		return context;
	}

}
