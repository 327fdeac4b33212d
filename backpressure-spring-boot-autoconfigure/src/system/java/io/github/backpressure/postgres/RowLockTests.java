package io.github.backpressure.postgres;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

import static org.assertj.core.api.Assertions.assertThat;

/** Transactions that queue for one row, and then need a second connection. */
class RowLockTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@ParameterizedTest(name = "a pool of {0}, {1} deep")
	@CsvSource({ "10, 1", "10, 2", "20, 3" })
	void jobsThatLockOneRowAndAuditInANewTransactionAllEnd(int poolSize, int depth) {
		SharedPostgres.SERVER.execute("""
				drop table if exists locked_account, locked_audit;
				create table locked_account as select 0 as balance;
				create table locked_audit (depth int)""");
		this.app.with("executors.work.type=resource-constraining")
			.withUserConfiguration(Transactions.class)
			.withBean(HikariDataSource.class, () -> pool(poolSize))
			.withBean(Audit.class)
			.withBean(Deposits.class)
			.run((context) -> {
				Deposits deposits = context.getBean(Deposits.class);
				assertThat(CompletableFuture
					.allOf(Stream.generate(() -> deposits.deposit(depth)).limit(40).toArray(CompletableFuture[]::new)))
					.succeedsWithin(Duration.ofSeconds(25));
				JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
				assertThat(jdbc.queryForObject("select balance from locked_account", Integer.class)).isEqualTo(40);
				assertThat(jdbc.queryForObject("select count(*) from locked_audit", Integer.class))
					.isEqualTo(40 * depth);
			});
	}

	private static HikariDataSource pool(int size) {
		HikariDataSource pool = new HikariDataSource();
		pool.setJdbcUrl(SharedPostgres.SERVER.url());
		pool.setMaximumPoolSize(size);
		return pool;
	}

	static class Deposits {

		@Autowired
		private JdbcTemplate jdbc;

		@Autowired
		private Audit audit;

		@Async("work")
		@Transactional
		CompletableFuture<Void> deposit(int depth) {
			this.jdbc.update("update locked_account set balance = balance + 1");
			this.jdbc.execute("select pg_sleep(0.01)");
			this.audit.record(this.audit, depth);
			return CompletableFuture.completedFuture(null);
		}

	}

	static class Audit {

		@Autowired
		private JdbcTemplate jdbc;

		@Transactional(propagation = Propagation.REQUIRES_NEW)
		void record(Audit proxy, int depth) {
			this.jdbc.update("insert into locked_audit values (?)", depth);
			if (depth > 1) {
				proxy.record(proxy, depth - 1);
			}
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableTransactionManagement
	static class Transactions {

		@Bean
		DataSourceTransactionManager transactionManager(DataSource dataSource) {
			return new DataSourceTransactionManager(dataSource);
		}

		@Bean
		JdbcTemplate jdbc(DataSource dataSource) {
			return new JdbcTemplate(dataSource);
		}

	}

}
