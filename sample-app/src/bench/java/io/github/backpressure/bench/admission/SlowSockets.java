package io.github.backpressure.bench.admission;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Pooled loopback connections whose far end answers late. The caller waits in a native
 * read, where its thread still counts as runnable.
 */
final class SlowSockets {

	private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();

	private final ScheduledExecutorService farEnd = Executors.newSingleThreadScheduledExecutor();

	void awaitReply(double millis) {
		try {
			Connection pooled = this.idle.poll();
			Connection connection = (pooled != null) ? pooled : Connection.open();
			this.farEnd.schedule(connection::reply, (long) (millis * 1e6), TimeUnit.NANOSECONDS);
			if (connection.near().getInputStream().read() < 0) {
				throw new IOException("Closed without a reply");
			}
			this.idle.push(connection);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private record Connection(Socket near, Socket far) {

		static Connection open() throws IOException {
			try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
				Connection connection = new Connection(new Socket(server.getInetAddress(), server.getLocalPort()),
						server.accept());
				connection.far.setTcpNoDelay(true);
				return connection;
			}
		}

		Connection reply() throws IOException {
			this.far.getOutputStream().write(1);
			return this;
		}

	}

}
