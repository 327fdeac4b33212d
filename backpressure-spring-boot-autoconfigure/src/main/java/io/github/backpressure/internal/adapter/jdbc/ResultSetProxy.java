package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

import org.jspecify.annotations.Nullable;

/** A result set with a checkpoint every so many rows. */
final class ResultSetProxy extends JdbcProxy {

	/** Enough that a checkpoint costs less than the rows, and few for wide rows. */
	static final int ROWS_PER_CHECKPOINT = 32;

	private final @Nullable Object statement;

	private final BooleanSupplier onlyReads;

	private final Writer writer;

	private int rows;

	ResultSetProxy(Object target, @Nullable Object statement, BooleanSupplier onlyReads, Writer writer) {
		super(target);
		this.statement = statement;
		this.onlyReads = onlyReads;
		this.writer = writer;
	}

	@Override
	@Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		return switch (method.getName()) {
			case "next" -> {
				if (++this.rows % ROWS_PER_CHECKPOINT == 0) {
					pass();
				}
				yield forward(method, args);
			}
			case "insertRow", "updateRow", "deleteRow" -> this.writer.write(() -> forward(method, args));
			case "getStatement" -> (forward(method, args) != null) ? this.statement : null;
			case "getObject" -> {
				Object value = forward(method, args);
				yield (value != null && isRows(value, method, args))
						? new ResultSetProxy(value, this.statement, this.onlyReads, this.writer).create(ResultSet.class)
						: value;
			}
			default -> forward(method, args);
		};
	}

	private void pass() throws SQLException {
		CancellationException cancelled = Waits.pass();
		if ((cancelled != null || Waits.isStopped()) && this.onlyReads.getAsBoolean()) {
			throw (cancelled != null) ? Waits.interrupted(cancelled) : Waits.stopped();
		}
	}

	/** Sends a changed row to the server. */
	interface Writer {

		@Nullable Object write(Waits.Call call) throws Throwable;

	}

}
