package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.Statement;

import org.jspecify.annotations.Nullable;

/** Metadata that leads back to the task's connection, and not to the one beneath it. */
final class MetaDataProxy extends JdbcProxy {

	private final Transaction transaction;

	private final Object connection;

	MetaDataProxy(Object target, Transaction transaction, Object connection) {
		super(target);
		this.transaction = transaction;
		this.connection = connection;
	}

	@Override
	@Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		Object result = forward(method, args);
		if (result instanceof ResultSet rows) {
			Statement own = rows.getStatement();
			Object statement = (own != null)
					? new StatementProxy(own, this.transaction, this.connection, null).create(Statement.class) : null;
			return new ResultSetProxy(rows, statement, () -> true, Waits.Call::call).create(ResultSet.class);
		}
		return method.getName().equals("getConnection") ? this.connection : result;
	}

}
