package io.github.backpressure.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;
import org.jspecify.annotations.Nullable;

/** A statement whose executions are guarded waits. */
final class StatementProxy extends JdbcProxy {

	/** A statement that returns rows may still write, as with {@code returning}. */
	private static final Pattern WRITE = Pattern
		.compile("(?i)\\b(insert|update|delete|merge|upsert|replace|into|call|exec|execute)\\b");

	private final Object connection;

	private @Nullable String sql;

	private int timeoutSeconds;

	/** The proxy of the latest result set, which a driver may return again. */
	private @Nullable Object rows;

	StatementProxy(Object target, Object connection, @Nullable String sql) {
		super(target);
		this.connection = connection;
		this.sql = sql;
	}

	@Override
	@Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		String name = method.getName();
		if (name.startsWith("execute")) {
			return withCheckpoints(execute(method, args), proxy, method);
		}
		Object result = forward(method, args);
		if (name.equals("setQueryTimeout") && args != null && args[0] instanceof Integer seconds) {
			this.timeoutSeconds = seconds;
		}
		return (method.getReturnType() == Connection.class) ? this.connection : withCheckpoints(result, proxy, method);
	}

	private @Nullable Object execute(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		if (args != null) {
			this.sql = sql(args);
		}
		GatedTask task = GatedTask.current();
		if (task == null) {
			return forward(method, args);
		}
		if (this.timeoutSeconds > 0) {
			task.limitPauses(Duration.ofSeconds(this.timeoutSeconds));
		}
		Object result = Waits.begin(task, Wait.RESULT, () -> forward(method, args));
		CancellationException cancelled = Waits.end(task);
		if (cancelled != null && (result instanceof ResultSet || Objects.equals(result, true)) && onlyReads()) {
			SQLException failure = Waits.interrupted(cancelled);
			Waits.closeAfter(failure, (result instanceof ResultSet unread) ? unread : null);
			throw failure;
		}
		return result;
	}

	@SuppressWarnings("ReferenceEquality")
	private @Nullable Object withCheckpoints(@Nullable Object result, Object proxy, Method method) {
		if (result == null || method.getReturnType() != ResultSet.class) {
			return result;
		}
		if (this.rows == null || targetOf(this.rows) != result) {
			this.rows = new ResultSetProxy(result, proxy, this::onlyReads).create(ResultSet.class);
		}
		return this.rows;
	}

	/** True if failing the latest execution cannot hide a change that it made. */
	private boolean onlyReads() {
		return this.sql != null && !WRITE.matcher(this.sql).find();
	}

}
