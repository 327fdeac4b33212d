package io.github.backpressure.bench.real;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

import org.springframework.util.FileSystemUtils;

import io.github.backpressure.bench.harness.Options;

/**
 * A PostgreSQL server on loopback, in a temporary directory, for as long as it is open.
 */
final class Postgres implements AutoCloseable {

	/** The server refuses to run as root. This account exists on every Unix. */
	private static final String UNPRIVILEGED = "nobody";

	private static final boolean ROOT = System.getProperty("user.name").equals("root");

	private static final String SCHEMA = """
			create table orders as select id, 'Customer ' || id % 5000 as customer, 'SKU-' || id % 900 as sku,
				'City ' || id % 300 as city, date '2024-01-01' + id % 365 as placed, 1 + id % 9 as quantity,
				(id % 9973) / 100.0 as price, 'open' as status from generate_series(1, 100000) id;
			alter table orders add primary key (id);
			create table totals (name text, total double precision);
			analyze""";

	private final Path programs;

	private final Path directory;

	private final int port;

	private final Thread onExit = new Thread(this::stop);

	Postgres(Options options) throws IOException {
		this.programs = findPrograms(options);
		this.port = freePort();
		this.directory = Files.createTempDirectory("bench-postgres");
		Runtime.getRuntime().addShutdownHook(this.onExit);
		if (ROOT) {
			Files.setOwner(this.directory,
					this.directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED));
		}
		run("initdb", "--pgdata=data", "--username=bench", "--auth=trust", "--no-sync", "--no-locale",
				"--encoding=UTF8");
		// Without fsync, the speed of the disk plays no part.
		run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=server.log", "-o",
				"-h 127.0.0.1 -p " + this.port + " -c unix_socket_directories= -c fsync=off");
		try (Connection connection = DriverManager.getConnection(url());
				Statement statement = connection.createStatement()) {
			statement.execute(SCHEMA);
		}
		catch (SQLException ex) {
			throw new IOException("Could not fill the database", ex);
		}
	}

	String url() {
		return "jdbc:postgresql://127.0.0.1:" + this.port + "/postgres?user=bench";
	}

	@Override
	public void close() {
		Runtime.getRuntime().removeShutdownHook(this.onExit);
		stop();
	}

	private void stop() {
		try {
			if (Files.exists(this.directory.resolve("data/postmaster.pid"))) {
				run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=immediate");
			}
			FileSystemUtils.deleteRecursively(this.directory);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private void run(String program, String... arguments) throws IOException {
		List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", UNPRIVILEGED, "--") : List.of());
		command.add(this.programs.resolve(program).toString());
		command.addAll(List.of(arguments));
		Process process = new ProcessBuilder(command).directory(this.directory.toFile())
			.redirectErrorStream(true)
			.start();
		String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		if (process.onExit().join().exitValue() != 0) {
			throw new IOException(String.join(" ", command) + " failed:\n" + output);
		}
	}

	private static Path findPrograms(Options options) {
		// Debian keeps the server's programs off the PATH, in a directory for each
		// version.
		Stream<Path> debian = Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
			.flatMap(Stream::of)
			.sorted(Comparator.reverseOrder())
			.map((version) -> version.toPath().resolve("bin"));
		Stream<Path> path = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
			.map(Path::of);
		return options.postgres()
			.map(Stream::of)
			.orElseGet(() -> Stream.concat(path, debian))
			.filter((candidate) -> Files.isExecutable(candidate.resolve("initdb")))
			.findFirst()
			.map(Path::toAbsolutePath)
			.orElseThrow(() -> new IllegalStateException("The real jobs need PostgreSQL, and its initdb was not found. "
					+ "Install it (apt-get install postgresql), or set bench.postgres to the directory of its programs"));
	}

	private static int freePort() throws IOException {
		try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			return socket.getLocalPort();
		}
	}

}
