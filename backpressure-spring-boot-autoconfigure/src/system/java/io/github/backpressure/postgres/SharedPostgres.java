package io.github.backpressure.postgres;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

import io.github.backpressure.fixtures.PostgresServer;

/** The one server of all tests in this JVM, which stops with it. */
final class SharedPostgres {

	static final PostgresServer SERVER = start();

	private SharedPostgres() {
	}

	private static PostgresServer start() {
		try {
			return new PostgresServer(Optional.empty());
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
