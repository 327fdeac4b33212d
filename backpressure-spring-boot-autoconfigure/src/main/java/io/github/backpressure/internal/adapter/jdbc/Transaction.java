package io.github.backpressure.internal.adapter.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

import org.jspecify.annotations.Nullable;

/** The work on a connection that is not committed yet, which a stopped task loses. */
final class Transaction {

	private final Connection connection;

	private volatile boolean open;

	Transaction(Connection connection) {
		this.connection = connection;
	}

	/** Returns whether a statement has run since the last commit or rollback. */
	boolean isOpen() {
		return this.open;
	}

	/** Notes that a statement is about to run, and returns whether it commits itself. */
	boolean beginStatement() throws SQLException {
		boolean autoCommit = this.connection.getAutoCommit();
		this.open = !autoCommit;
		return autoCommit;
	}

	/** Makes a call that commits, unless the task is stopped. */
	@Nullable Object commit(Waits.Call commit) throws Throwable {
		try {
			Object result = Waits.stoppable(() -> true, null, commit);
			this.open = false;
			return result;
		}
		catch (SQLException ex) {
			// Callers take a failed commit for the end of the transaction.
			Waits.closeAfter(ex, this::rollBackIfStopped);
			throw ex;
		}
	}

	void onRolledBack() {
		this.open = false;
	}

	void rollBackIfStopped() throws SQLException {
		if (Waits.isStopped() && !this.connection.isClosed() && !this.connection.getAutoCommit()) {
			this.connection.rollback();
			this.open = false;
		}
	}

}
