package io.github.backpressure.bench.clients;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;

import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** Calls through the clients that Boot makes. */
final class BootCalls {

	private static final String QUERY = "select decode(repeat('00', ?), 'hex') from pg_sleep(" + Call.MILLIS / 1000.0
			+ ")";

	private BootCalls() {
	}

	static Call create(Client client, ApplicationContext context) {
		String url = context.getEnvironment().getRequiredProperty("server.url") + "/bytes/";
		return switch (client) {
			case JDBC -> {
				JdbcClient jdbc = context.getBean(JdbcClient.class);
				yield (bytes) -> jdbc.sql(QUERY).param(bytes).query((row, number) -> row.getBytes(1)).single();
			}
			case JPA -> (bytes) -> {
				try (EntityManager entities = context.getBean(EntityManagerFactory.class).createEntityManager()) {
					return (byte[]) entities.createNativeQuery(QUERY).setParameter(1, bytes).getSingleResult();
				}
			};
			case REST_CLIENT -> {
				RestClient rest = context.getBean(RestClient.Builder.class).build();
				yield (bytes) -> rest.get().uri(url + bytes).retrieve().body(byte[].class);
			}
			case WEB_CLIENT -> {
				WebClient web = context.getBean(WebClient.Builder.class)
					.codecs((codecs) -> codecs.defaultCodecs().maxInMemorySize(-1))
					.build();
				yield (bytes) -> web.get().uri(url + bytes).retrieve().bodyToMono(byte[].class).block();
			}
			default -> throw new IllegalArgumentException("Boot does not make " + client);
		};
	}

}
