package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;
import org.jspecify.annotations.Nullable;

/**
 * A task's connection. A commit, rollback or close has happened by the time its
 * checkpoint pauses, so an interrupt there only leaves the thread interrupted.
 */
final class ConnectionProxy extends JdbcProxy {

	private final AtomicBoolean closed = new AtomicBoolean();

	private final Connection target;

	private final Runnable release;

	private final Transaction transaction;

	ConnectionProxy(Connection target, Runnable release) {
		super(target);
		this.target = target;
		this.release = release;
		this.transaction = new Transaction(target);
	}

	@Override
	@Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		return switch (method.getName()) {
			case "createStatement", "prepareStatement", "prepareCall" -> {
				Object created = forward(method, args);
				yield (created instanceof Statement statement)
						? new StatementProxy(statement, this.transaction, proxy, sql(args))
							.create(method.getReturnType())
						: created;
			}
			case "getMetaData" -> {
				Object metaData = forward(method, args);
				yield (metaData instanceof DatabaseMetaData)
						? new MetaDataProxy(metaData, this.transaction, proxy).create(method.getReturnType())
						: metaData;
			}
			case "commit" -> complete(() -> this.transaction.commit(() -> forward(method, args)));
			case "rollback" -> complete(() -> {
				Object result = forward(method, args);
				// A rollback to a savepoint leaves the transaction open.
				if (args == null) {
					this.transaction.onRolledBack();
				}
				return result;
			});
			case "setAutoCommit" -> setAutoCommit(method, Objects.requireNonNull(args));
			case "unwrap" -> unwrap(proxy, method, Objects.requireNonNull(args));
			case "close", "abort" -> close(method, args);
			default -> forward(method, args);
		};
	}

	/**
	 * Other pools answer with the driver's connection, which callers cast to its class.
	 * DBCP answers with its own handle, and closing that would not give the share back.
	 */
	@SuppressWarnings("ReferenceEquality")
	private @Nullable Object unwrap(Object proxy, Method method, @Nullable Object[] args) throws Throwable {
		Object answer = forward(method, args);
		return (answer == this.target && args[0] == Connection.class
				&& this.target.getClass().getPackageName().endsWith(".dbcp2")) ? proxy : answer;
	}

	private static @Nullable Object complete(Waits.Call call) throws Throwable {
		GatedTask task = GatedTask.current();
		if (task == null) {
			return call.call();
		}
		Object result = Waits.begin(task, Wait.REPLY, call);
		Waits.end(task);
		return result;
	}

	/** Turning auto-commit on commits an open transaction. */
	private @Nullable Object setAutoCommit(Method method, @Nullable Object[] args) throws Throwable {
		if (this.transaction.isOpen() && Objects.equals(args[0], true)) {
			return this.transaction.commit(() -> forward(method, args));
		}
		// The vendor's own methods may have written unseen.
		this.transaction.rollBackIfStopped();
		return forward(method, args);
	}

	private @Nullable Object close(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		if (this.closed.getAndSet(true)) {
			return forward(method, args);
		}
		Object result;
		try {
			if (args == null && this.transaction.isOpen()) {
				rollBackBeforeClose();
			}
			result = forward(method, args);
		}
		finally {
			this.release.run();
		}
		Waits.pass();
		return result;
	}

	/** Some drivers commit on close. */
	private void rollBackBeforeClose() {
		try {
			this.transaction.rollBackIfStopped();
		}
		catch (SQLException ex) {
			// The connection is broken, so it cannot commit either.
		}
	}

}
