package io.github.backpressure.internal.jdbc;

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

import org.springframework.util.ReflectionUtils;

/**
 * A task's connection. A commit, rollback or close has happened by the time its
 * checkpoint pauses, so an interrupt there only leaves the thread interrupted.
 */
final class ConnectionProxy extends JdbcProxy {

	private final AtomicBoolean closed = new AtomicBoolean();

	private final Connection target;

	private final Runnable release;

	/** Whether a statement has run since the last commit or rollback. */
	private volatile boolean inTransaction;

	ConnectionProxy(Connection target, Runnable release) {
		super(target);
		this.target = target;
		this.release = release;
	}

	@Override
	@Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		return switch (method.getName()) {
			case "createStatement", "prepareStatement", "prepareCall" -> {
				Object created = forward(method, args);
				yield (created instanceof Statement statement)
						? new StatementProxy(statement, this, proxy, sql(args)).create(method.getReturnType()) : created;
			}
			case "getMetaData" -> {
				Object metaData = forward(method, args);
				yield (metaData instanceof DatabaseMetaData)
						? new MetaDataProxy(metaData, this, proxy).create(method.getReturnType()) : metaData;
			}
			case "commit" -> complete(() -> commit(method, args));
			case "rollback" -> complete(() -> {
				Object result = forward(method, args);
				// A rollback to a savepoint leaves the transaction open.
				this.inTransaction = args != null;
				return result;
			});
			case "setAutoCommit" -> setAutoCommit(method, Objects.requireNonNull(args));
			case "close", "abort" -> close(method, args);
			default -> forward(method, args);
		};
	}

	/**
	 * A pool answers with the driver's connection, which callers cast to the vendor's
	 * interfaces. So the answer has those, and is this connection in every other way.
	 */
	@Override
	@SuppressWarnings("ReferenceEquality")
	Object unwrap(Object proxy, Method method, @Nullable Object[] args) throws Throwable {
		Object physical = forward(method, args);
		if (physical == null || physical == this.target) {
			return proxy;
		}
		return new JdbcProxy(physical) {

			@Override
			@Nullable Object handle(Object view, Method called, @Nullable Object @Nullable [] arguments)
					throws Throwable {
				Method standard = ReflectionUtils.findMethod(Connection.class, called.getName(),
						called.getParameterTypes());
				return (standard != null && standard.getReturnType() == called.getReturnType())
						? ConnectionProxy.this.handle(view, standard, arguments) : forward(called, arguments);
			}

		}.create(Connection.class);
	}

	/** Notes that a statement is about to run, and returns whether it commits itself. */
	boolean beginStatement() throws SQLException {
		boolean autoCommit = this.target.getAutoCommit();
		this.inTransaction = !autoCommit;
		return autoCommit;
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

	private @Nullable Object commit(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		try {
			Object result = Waits.stoppable(() -> true, null, () -> forward(method, args));
			this.inTransaction = false;
			return result;
		}
		catch (SQLException ex) {
			// Callers take a failed commit for the end of the transaction.
			Waits.closeAfter(ex, this::rollBackIfStopped);
			throw ex;
		}
	}

	/** Turning auto-commit on commits an open transaction. */
	private @Nullable Object setAutoCommit(Method method, @Nullable Object[] args) throws Throwable {
		if (this.inTransaction && Objects.equals(args[0], true)) {
			return commit(method, args);
		}
		// The vendor's own methods may have written unseen.
		rollBackIfStopped();
		return forward(method, args);
	}

	private void rollBackIfStopped() throws SQLException {
		if (Waits.isStopped() && !this.target.isClosed() && !this.target.getAutoCommit()) {
			this.target.rollback();
			this.inTransaction = false;
		}
	}

	private @Nullable Object close(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		if (this.closed.getAndSet(true)) {
			return forward(method, args);
		}
		Object result;
		try {
			if (args == null && this.inTransaction) {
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
			rollBackIfStopped();
		}
		catch (SQLException ex) {
			// The connection is broken, so it cannot commit either.
		}
	}

}
