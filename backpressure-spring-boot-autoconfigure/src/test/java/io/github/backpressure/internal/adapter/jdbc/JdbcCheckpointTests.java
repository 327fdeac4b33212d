package io.github.backpressure.internal.adapter.jdbc;

import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.RecordingTask;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

class JdbcCheckpointTests {

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	private final HikariDataSource pool = new HikariDataSource();

	private final DataSource dataSource = (DataSource) new DataSourcePostProcessor(new DefaultListableBeanFactory(),
			true)
		.postProcessAfterInitialization(this.pool, "pool");

	private final JdbcTemplate jdbc = new JdbcTemplate(this.dataSource);

	@BeforeEach
	void open() {
		this.pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
		this.jdbc.execute("create table item (id int)");
		this.task.enter();
	}

	@AfterEach
	void noConnectionIsLeft() {
		try (this.pool) {
			assertThat(this.pool.isRunning() ? this.pool.getHikariPoolMXBean().getActiveConnections() : 0).isZero();
		}
	}

	@Test
	void otherThreadsGetThePoolsOwnConnection() throws SQLException {
		GatedTask.setCurrent(null);
		try (Connection connection = this.dataSource.getConnection()) {
			assertThat(connection.getClass().getName()).startsWith("com.zaxxer");
		}
		assertThat(this.task.drain()).isEmpty();
	}

	@Test
	void queryPassesCheckpointsFromTheConnectionToItsClose() {
		this.jdbc.queryForList("select * from system_range(1, ?)", 2 * ResultSetProxy.ROWS_PER_CHECKPOINT);
		assertThat(this.task.drain()).containsExactly("acquire", "REPLY", "end", "RESULT", "end", "pass", "pass",
				"release", "pass");
	}

	@Test
	void transactionsTimeoutLimitsPausesAndItsCommitIsAWait() {
		TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(this.dataSource));
		transaction.setTimeout(600);
		transaction
			.executeWithoutResult((status) -> this.jdbc.batchUpdate("insert into item values (1)", "delete from item"));
		assertThat(String.join(",", this.task.drain()))
			.matches("acquire,REPLY,end,limit \\d+,RESULT,end,REPLY,end,release,pass");
	}

	@Test
	void transactionIsSharedWithCodeThatHoldsThePoolItself() {
		new TransactionTemplate(new DataSourceTransactionManager(this.dataSource)).executeWithoutResult((status) -> {
			new JdbcTemplate(this.pool).update("insert into item values (1)");
			status.setRollbackOnly();
		});
		assertThat(this.jdbc.queryForList("select * from item")).isEmpty();
	}

	@Test
	void failedStatementAbortsItsWait() throws SQLException {
		try (Connection connection = this.dataSource.getConnection();
				Statement statement = connection.createStatement()) {
			assertThatExceptionOfType(SQLException.class).isThrownBy(() -> statement.execute("nonsense"));
		}
		assertThat(this.task.drain()).endsWith("RESULT", "abort", "release", "pass");
	}

	@Test
	void connectionThatFailsToOpenIsReleased() {
		this.pool.close();
		assertThatExceptionOfType(SQLException.class).isThrownBy(this.dataSource::getConnection);
		assertThat(this.task.drain()).containsExactly("acquire", "REPLY", "abort", "release");
	}

	@Test
	void cancelledPauseGivesTheNewConnectionBack() {
		this.task.cancel();
		assertThatExceptionOfType(SQLException.class).isThrownBy(this.dataSource::getConnection)
			.withCauseInstanceOf(CancellationException.class);
		assertThat(this.task.drain()).containsExactly("acquire", "REPLY", "end", "release");
	}

	@Test
	void cancelledPauseFailsAQuery() throws SQLException {
		try (Connection connection = this.dataSource.getConnection();
				Statement statement = connection.createStatement()) {
			ResultSet rows = statement.executeQuery("select * from system_range(1, 1000)");
			this.task.cancel();
			assertThatExceptionOfType(SQLException.class).isThrownBy(() -> count(rows));
			assertThatExceptionOfType(SQLException.class).isThrownBy(() -> statement.executeQuery("select 1"));
		}
	}

	@Test
	void cancelledPauseNeverFailsAChange() throws SQLException {
		try (Connection connection = this.dataSource.getConnection();
				Statement statement = connection.createStatement()) {
			connection.setAutoCommit(false);
			this.task.cancel();
			assertThat(statement.executeUpdate("insert into item values (1)")).isOne();
			connection.rollback();
			assertThat(count(statement
				.executeQuery("select * from final table (insert into item select * from system_range(1, 100))")))
				.isEqualTo(100);
			connection.commit();
		}
		GatedTask.setCurrent(null);
		assertThat(this.jdbc.queryForList("select * from item")).hasSize(100);
	}

	@Test
	void connectionOnAnotherThreadPassesNoCheckpointAndIsReleasedOnce() throws SQLException {
		Connection connection = this.dataSource.getConnection();
		this.task.drain();
		GatedTask.setCurrent(null);
		count(connection.createStatement().executeQuery("select * from system_range(1, 100)"));
		connection.close();
		connection.close();
		assertThat(this.task.drain()).containsExactly("release");
	}

	@Test
	void objectsLeadBackToEachOtherAndUnwrapToTheDrivers() throws SQLException {
		try (Connection connection = this.dataSource.getConnection();
				CallableStatement statement = connection.prepareCall("select 1")) {
			assertThat(statement.executeQuery().getStatement()).isSameAs(statement);
			assertThat(statement.getConnection()).isSameAs(connection);
			assertThat(new ArrayList<>(List.of(connection)).remove(connection)).isTrue();
			assertThat(connection.unwrap(JdbcConnection.class)).isNotNull();
		}
	}

	@Test
	void poolCanEvictATasksConnection() throws SQLException {
		try (Connection connection = this.dataSource.getConnection()) {
			JdbcConnection physical = connection.unwrap(JdbcConnection.class);
			((HikariDataSource) this.dataSource).evictConnection(connection);
			await().until(physical::isClosed);
			connection.abort(Runnable::run);
		}
		catch (SQLException ex) {
			// Hikari cannot reset a connection that it has evicted.
		}
		assertThat(this.task.drain()).containsOnlyOnce("release");
	}

	private static int count(ResultSet rows) throws SQLException {
		int count = 0;
		while (rows.next()) {
			count++;
		}
		return count;
	}

}
