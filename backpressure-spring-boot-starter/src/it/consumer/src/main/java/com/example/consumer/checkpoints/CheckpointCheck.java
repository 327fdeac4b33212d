package com.example.consumer.checkpoints;

import java.sql.Connection;

import com.example.consumer.Check;
import com.example.consumer.Jobs;
import com.example.consumer.WatchedTask;
import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;

import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/** A job's query and HTTP calls pass checkpoints, and the pool is what it was. */
@RestController
class CheckpointCheck implements Check {

	private final Jobs jobs;

	private final HikariDataSource pool;

	private final RestClient client;

	private final MeterRegistry meters;

	private final ApplicationContext context;

	CheckpointCheck(Jobs jobs, HikariDataSource pool, RestClient.Builder builder, MeterRegistry meters,
			ApplicationContext context) {
		this.jobs = jobs;
		this.pool = pool;
		this.client = builder.requestFactory(new SimpleClientHttpRequestFactory()).build();
		this.meters = meters;
		this.context = context;
	}

	@GetMapping("/feed")
	String feed() {
		return "feed";
	}

	@Override
	public void whileFull() throws Exception {
		try (Connection connection = this.pool.getConnection()) {
			assertThat(connection.getClass().getName()).startsWith("com.zaxxer");
			assertThat(this.meters.get("hikaricp.connections.max").gauge().value()).isEqualTo(7);
			assertThat(this.meters.get("jdbc.connections.max").gauge().value()).isEqualTo(7);
			// Boot leaves this one out while the pool has not started.
			this.context.getBean("dataSourcePoolMetadataMeterBinder", MeterBinder.class).bindTo(this.meters);
			assertThat(this.meters.get("jdbc.connections.active").gauge().value()).isOne();
		}
	}

	@Override
	public void afterRecovery() throws Exception {
		String uri = "http://127.0.0.1:" + this.context.getEnvironment().getRequiredProperty("local.server.port")
				+ "/feed";
		assertThat(WatchedTask.checkpointsOf(this.jobs, () -> new JdbcTemplate(this.pool).queryForList("select 1")))
			.containsExactly("pool of 7", "REPLY", "RESULT", "pass");
		try (HikariDataSource derived = (HikariDataSource) DataSourceBuilder.derivedFrom(this.pool).build()) {
			assertThat(derived.getJdbcUrl()).isEqualTo(this.pool.getJdbcUrl());
			assertThat(new JdbcTemplate(derived).queryForObject("select 1", Integer.class)).isOne();
		}
		assertThat(WatchedTask.checkpointsOf(this.jobs, () -> this.client.get().uri(uri).retrieve().body(String.class)))
			.startsWith("REPLY")
			.containsOnlyOnce("REPLY")
			.endsWith("pass");
		// The builder's package differs between the Boot lines.
		Object builder = this.context.getBean("restTemplateBuilder");
		RestTemplate template = (RestTemplate) ClassUtils.getMethod(builder.getClass(), "build").invoke(builder);
		assertThat(WatchedTask.checkpointsOf(this.jobs, () -> template.getForObject(uri, String.class)))
			.startsWith("REPLY")
			.containsOnlyOnce("REPLY")
			.endsWith("pass");
	}

}
