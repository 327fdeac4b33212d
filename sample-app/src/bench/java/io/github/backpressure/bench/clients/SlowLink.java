package io.github.backpressure.bench.clients;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Makes a server on loopback a distant one, by delaying all that is sent to it. Requests
 * on one connection may overlap. It lives as long as the JVM.
 */
final class SlowLink {

	private final ServerSocket listener = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final ScheduledExecutorService delay = Executors.newSingleThreadScheduledExecutor();

	SlowLink(int serverPort) throws IOException {
		this.threads.submit(() -> {
			while (true) {
				Socket client = this.listener.accept();
				this.threads.submit(() -> relay(client, serverPort));
			}
		});
	}

	int port() {
		return this.listener.getLocalPort();
	}

	private long relay(Socket client, int serverPort) throws IOException {
		try (client; Socket server = new Socket(this.listener.getInetAddress(), serverPort)) {
			client.setTcpNoDelay(true);
			server.setTcpNoDelay(true);
			this.threads.submit(() -> server.getInputStream().transferTo(client.getOutputStream()));
			byte[] buffer = new byte[8192];
			long relayed = 0;
			for (int read; (read = client.getInputStream().read(buffer)) >= 0; relayed += read) {
				byte[] piece = Arrays.copyOf(buffer, read);
				this.delay.schedule(() -> {
					server.getOutputStream().write(piece);
					return piece;
				}, Call.MILLIS, TimeUnit.MILLISECONDS);
			}
			return relayed;
		}
	}

}
