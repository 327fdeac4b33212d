package io.github.backpressure.bench.clients;

import java.util.Locale;

/** A client library, as it is set up for a comparison. */
enum Client {

	JDBC("rest-client"), JPA("jpa"), REST_CLIENT("rest-client"), WEB_CLIENT("web-client"), JDK, JDK_STREAM, JDK_HTTP2,
	OKHTTP, OKHTTP_HTTP2, APACHE, APACHE_LARGE_POOL, FEIGN, AWS, AWS_ASYNC, JAVAMAIL, JEDIS, JEDIS_LARGE_POOL, LETTUCE,
	MONGODB, GRPC;

	private static final String OTHERS = "clients";

	/** The name under which the build lists the jars that it needs. */
	final String library;

	Client() {
		this(OTHERS);
	}

	Client(String library) {
		this.library = library;
	}

	/** True if Boot makes it, and it has checkpoints without the agent. */
	boolean isBoots() {
		return !this.library.equals(OTHERS);
	}

	String label() {
		return name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

}
