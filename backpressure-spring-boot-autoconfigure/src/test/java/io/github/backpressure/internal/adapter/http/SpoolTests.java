package io.github.backpressure.internal.adapter.http;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.github.backpressure.internal.checkpoint.Wait;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

class SpoolTests {

	private static final Duration TIMEOUT = Duration.ofSeconds(3);

	private final byte[] bytes = new byte[500_000];

	SpoolTests() {
		new Random(1).nextBytes(this.bytes);
	}

	@AfterEach
	void leaveTask() {
		GatedTask.setCurrent(null);
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 4 })
	void pauseLongerThanTheClientsTimeoutDoesNotFailTheCall(int checkpoint) {
		JdkClientHttpRequestFactory factory = new JdkClientHttpRequestFactory();
		factory.setReadTimeout(TIMEOUT);
		RestClient client = RestClient.builder().requestFactory(CheckpointRequestFactory.around(factory)).build();
		PausingTask task = new PausingTask(checkpoint);
		GatedTask.setCurrent(task);
		try (LoopbackServer server = new LoopbackServer()) {
			assertThat(client.get().uri(server.uri(2_000_000)).retrieve().body(byte[].class)).hasSize(2_000_000);
		}
		assertThat(task.untilPause).isNegative();
		assertThat(task.listeners).isEmpty();
	}

	@Test
	void receivingStopsAtTheBoundAndKeepsTheOrder() throws IOException {
		InputStream source = new ByteArrayInputStream(this.bytes);
		try (Spool spool = new Spool(source, 65_536)) {
			spool.receive();
			spool.receive();
			assertThat(source.available()).isEqualTo(this.bytes.length - 65_536);
			assertThat(spool.readNBytes(100_000)).isEqualTo(Arrays.copyOf(this.bytes, 100_000));
			spool.receive();
			assertThat(source.available()).isEqualTo(400_000 - 65_536);
			assertThat(spool.readAllBytes()).isEqualTo(Arrays.copyOfRange(this.bytes, 100_000, 500_000));
		}
	}

	@Test
	void failureComesAfterTheBytesBeforeIt() throws IOException {
		InputStream broken = InputStream.nullInputStream();
		broken.close();
		try (Spool spool = new Spool(new SequenceInputStream(new ByteArrayInputStream(this.bytes), broken),
				Spool.MAX_BYTES)) {
			spool.receive();
			assertThat(spool.readNBytes(this.bytes.length)).isEqualTo(this.bytes);
			assertThatIOException().isThrownBy(spool::read);
		}
	}

	@Test
	@SuppressWarnings("InputStreamSlowMultibyteRead")
	void closingEndsTheReceiverOfASilentStream() throws Exception {
		CountDownLatch reading = new CountDownLatch(1);
		CountDownLatch closed = new CountDownLatch(1);
		Spool spool = new Spool(new InputStream() {

			@Override
			public int read() throws IOException {
				reading.countDown();
				try {
					closed.await();
					return -1;
				}
				catch (InterruptedException ex) {
					throw new InterruptedIOException();
				}
			}

			@Override
			public void close() {
				closed.countDown();
			}

		}, Spool.MAX_BYTES);
		Thread receiver = new Thread(spool::receive);
		receiver.start();
		reading.await();
		spool.close();
		assertThat(closed.await(30, TimeUnit.SECONDS)).isTrue();
		Awaitility.await().until(() -> !receiver.isAlive());
	}

	/** Pauses at one checkpoint, until the client's timeout has passed. */
	private static final class PausingTask extends GatedTask {

		final List<Runnable> listeners = new CopyOnWriteArrayList<>();

		int untilPause;

		private volatile boolean paused;

		PausingTask(int checkpoint) {
			this.untilPause = checkpoint;
		}

		@Override
		public void pass() {
			if (--this.untilPause == 0) {
				this.paused = true;
				this.listeners.forEach(Runnable::run);
				Awaitility.await().pollDelay(TIMEOUT.plusMillis(200)).until(() -> true);
				this.paused = false;
			}
		}

		@Override
		public boolean isPaused() {
			return this.paused;
		}

		@Override
		public Runnable onPause(Runnable listener) {
			this.listeners.add(listener);
			return () -> this.listeners.remove(listener);
		}

		@Override
		public void endWait() {
			pass();
		}

		@Override
		public void beginWait(Wait wait) {
		}

		@Override
		public RemoteCall beginRemoteCall() {
			throw new UnsupportedOperationException();
		}

		@Override
		public void abortWait() {
		}

		@Override
		public void beforeCall() {
		}

		@Override
		public void onAnswer(boolean refused) {
		}

		@Override
		public Runnable acquire(ConnectionPool pool) {
			throw new UnsupportedOperationException();
		}

		@Override
		public void limitPauses(Duration timeout) {
		}

	}

}
