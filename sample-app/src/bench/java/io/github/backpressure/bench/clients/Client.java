package io.github.backpressure.bench.clients;

import java.util.List;
import java.util.Locale;

/** A client library, as it is set up for a comparison. */
enum Client {

	JDBC, JPA, REST_CLIENT, WEB_CLIENT, JDK, JDK_STREAM, JDK_HTTP2, OKHTTP, OKHTTP_HTTP2, APACHE, APACHE_LARGE_POOL,
	FEIGN, AWS, AWS_ASYNC, JAVAMAIL, JEDIS, JEDIS_LARGE_POOL, LETTUCE, MONGODB, GRPC;

	/** Returns the names under which the build lists the jars that it needs. */
	List<String> libraries() {
		return switch (this) {
			case JDBC, REST_CLIENT -> List.of("rest-client");
			case JPA -> List.of("jpa");
			case WEB_CLIENT -> List.of("web-client");
			case AWS_ASYNC -> List.of("clients", "s3-netty");
			// These two use the Netty that WebClient brings.
			case LETTUCE, MONGODB -> List.of("clients", "web-client");
			default -> List.of("clients");
		};
	}

	/** True if Boot makes it, and it has checkpoints without the agent. */
	boolean isBoots() {
		return List.of(JDBC, JPA, REST_CLIENT, WEB_CLIENT).contains(this);
	}

	String label() {
		return name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

}
