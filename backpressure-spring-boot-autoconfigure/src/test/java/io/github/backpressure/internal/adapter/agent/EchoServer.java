package io.github.backpressure.internal.adapter.agent;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import javax.net.ServerSocketFactory;

/** Sends back whatever it gets, on loopback. */
final class EchoServer implements AutoCloseable {

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final ServerSocket listener;

	EchoServer() throws IOException {
		this(ServerSocketFactory.getDefault());
	}

	EchoServer(ServerSocketFactory factory) throws IOException {
		this.listener = factory.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
		this.threads.submit(this::serve);
	}

	private long serve() throws IOException {
		try (Socket client = this.listener.accept()) {
			this.threads.submit(this::serve);
			return client.getInputStream().transferTo(client.getOutputStream());
		}
	}

	InetSocketAddress address() {
		return (InetSocketAddress) this.listener.getLocalSocketAddress();
	}

	/** Connects, and has one byte sent back. */
	int call() throws IOException {
		try (Socket socket = new Socket()) {
			socket.connect(address());
			socket.getOutputStream().write(1);
			return socket.getInputStream().read();
		}
	}

	@Override
	public void close() throws IOException {
		this.listener.close();
		this.threads.shutdown();
	}

}
