package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;
import org.jspecify.annotations.Nullable;

/** A statement whose executions are guarded waits, and end when the task is stopped. */
final class StatementProxy extends JdbcProxy {

	/** A statement that returns rows may still write, as with {@code returning}. */
	private static final Pattern WRITE = Pattern
		.compile("(?i)\\b(insert|update|delete|merge|upsert|replace|into|call|exec|execute"
				+ "|create|alter|drop|truncate|refresh|do)\\b");

	/** Refusing these would leave a lock or a setting on a pooled connection. */
	private static final Pattern CLEAN_UP = Pattern.compile("(?i)(?!.*autocommit)\\s*(set|reset|unlock|rollback"
			+ "|select\\s+(pg_advisory_unlock\\w*|release_lock|set_config))\\b[^;]*;?\\s*", Pattern.DOTALL);

	private final Statement target;

	private final Transaction transaction;

	private final Object connection;

	private @Nullable String sql;

	private int timeoutSeconds;

	/** The proxy of the latest result set, which a driver may return again. */
	private @Nullable Object rows;

	StatementProxy(Statement target, Transaction transaction, Object connection, @Nullable String sql) {
		super(target);
		this.target = target;
		this.transaction = transaction;
		this.connection = connection;
		this.sql = sql;
	}

	@Override
	@Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		String name = method.getName();
		if (name.startsWith("execute")) {
			return withCheckpoints(execute(method, args), proxy, method, args);
		}
		Object result = forward(method, args);
		if (name.equals("setQueryTimeout") && args != null && args[0] instanceof Integer seconds) {
			this.timeoutSeconds = seconds;
		}
		return (method.getReturnType() == Connection.class) ? this.connection
				: withCheckpoints(result, proxy, method, args);
	}

	private @Nullable Object execute(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		if (args != null) {
			this.sql = sql(args);
		}
		GatedTask task = GatedTask.current();
		if (task == null) {
			return send(method, args);
		}
		if (this.timeoutSeconds > 0) {
			task.limitPauses(Duration.ofSeconds(this.timeoutSeconds));
		}
		Object result = Waits.begin(task, Wait.RESULT, () -> send(method, args));
		CancellationException cancelled = Waits.end(task);
		if (cancelled != null && (result instanceof ResultSet || Objects.equals(result, true)) && onlyReads()) {
			SQLException failure = Waits.interrupted(cancelled);
			Waits.closeAfter(failure, (result instanceof ResultSet unread) ? unread : null);
			throw failure;
		}
		return result;
	}

	private @Nullable Object send(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		String sql = method.getName().endsWith("Batch") ? null : this.sql;
		if (Waits.isStopped() && sql != null && CLEAN_UP.matcher(sql).matches()) {
			return forward(method, args);
		}
		boolean updates = method.getName().endsWith("Update");
		// Only a stop asks, so other statements are spared the search.
		return send(() -> updates || !onlyReads(sql), () -> forward(method, args));
	}

	/** Makes a call to the server on behalf of this statement or its rows. */
	private @Nullable Object send(BooleanSupplier writes, Waits.Call call) throws Throwable {
		return Waits.stoppable(this.transaction.beginStatement() ? writes : () -> false, this.target, call);
	}

	@SuppressWarnings("ReferenceEquality")
	private @Nullable Object withCheckpoints(@Nullable Object result, Object proxy, Method method,
			@Nullable Object @Nullable [] args) throws ReflectiveOperationException {
		if (result == null || !isRows(result, method, args)) {
			return result;
		}
		if (this.rows == null || targetOf(this.rows) != result) {
			this.rows = new ResultSetProxy(result, proxy, this::onlyReads, (call) -> send(() -> true, call))
				.create(ResultSet.class);
		}
		return this.rows;
	}

	/** True if failing the latest execution cannot hide a change that it made. */
	private boolean onlyReads() {
		return onlyReads(this.sql);
	}

	private static boolean onlyReads(@Nullable String sql) {
		return sql != null && !WRITE.matcher(sql).find();
	}

}
