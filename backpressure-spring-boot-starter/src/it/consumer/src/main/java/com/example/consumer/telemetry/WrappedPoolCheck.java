package com.example.consumer.telemetry;

import java.sql.Connection;

import javax.sql.DataSource;

import com.example.consumer.Check;
import com.example.consumer.Jobs;
import com.example.consumer.WatchedTask;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

import static org.assertj.core.api.Assertions.assertThat;

/** A pool that OpenTelemetry's starter wraps is traced, and has checkpoints too. */
@Component
record WrappedPoolCheck(Jobs jobs, DataSource dataSource) implements Check {

	@Override
	public void whileFull() throws Exception {
		try (Connection connection = this.dataSource.getConnection()) {
			assertThat(connection.getClass().getName()).startsWith("io.opentelemetry");
		}
	}

	@Override
	public void afterRecovery() {
		assertThat(
				WatchedTask.checkpointsOf(this.jobs, () -> new JdbcTemplate(this.dataSource).queryForList("select 1")))
			.containsExactly("pool of 7", "REPLY", "RESULT", "pass");
	}

}
