package io.github.backpressure.bench.clients;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.real.mail.SmtpServer;
import io.github.backpressure.fixtures.PostgresServer;

import org.springframework.util.FileSystemUtils;

import static org.awaitility.Awaitility.await;

/** The servers that one client calls, outside the measured JVM and on loopback. */
final class Servers implements AutoCloseable {

	private final Deque<AutoCloseable> started = new ArrayDeque<>();

	private final List<String> properties = new ArrayList<>();

	void startFor(Client client, Options options) throws Exception {
		Path directory = Files.createTempDirectory("backpressure-clients");
		this.started.push(() -> FileSystemUtils.deleteRecursively(directory));
		this.properties.add("server.url=" + keep(new ByteServer(directory)).url());
		switch (client) {
			case JDBC, JPA ->
				this.properties.add("spring.datasource.url=" + keep(new PostgresServer(options.postgres())).url());
			case JAVAMAIL -> {
				ExecutorService threads = Executors.newCachedThreadPool();
				this.started.push(threads::shutdown);
				this.properties.addAll(keep(new SmtpServer(threads)).properties());
			}
			case JEDIS, JEDIS_LARGE_POOL, LETTUCE -> this.properties.add("redis.port=" + startRedis(directory));
			default -> {
				// Its server is the HTTP one, or runs beside it.
			}
		}
	}

	private int startRedis(Path directory) throws IOException {
		int port;
		try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			port = free.getLocalPort();
		}
		Process redis = new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", Integer.toString(port),
				"--save", "")
			.directory(directory.toFile())
			.redirectOutput(Redirect.DISCARD)
			.start();
		this.started.push(() -> redis.destroyForcibly().waitFor());
		await("redis-server").ignoreExceptions()
			.untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
		return port;
	}

	private <T extends AutoCloseable> T keep(T server) {
		this.started.push(server);
		return server;
	}

	/** Returns the properties that point an application here. */
	List<String> properties() {
		return this.properties;
	}

	@Override
	public void close() {
		for (AutoCloseable server : this.started) {
			try {
				server.close();
			}
			catch (Exception ex) {
				ex.printStackTrace(System.out);
			}
		}
	}

}
