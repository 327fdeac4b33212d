package io.github.backpressure.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.Statement;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

import org.jspecify.annotations.Nullable;

/** A result set with a checkpoint every so many rows. */
final class ResultSetProxy extends JdbcProxy {

	/** Enough that a checkpoint costs less than the rows, and few for wide rows. */
	static final int ROWS_PER_CHECKPOINT = 32;

	private final Object statement;

	private final BooleanSupplier onlyReads;

	private int rows;

	ResultSetProxy(Object target, Object statement, BooleanSupplier onlyReads) {
		super(target);
		this.statement = statement;
		this.onlyReads = onlyReads;
	}

	@Override
	@Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		if (args != null) {
			return forward(method, args);
		}
		if (method.getName().equals("next") && ++this.rows % ROWS_PER_CHECKPOINT == 0) {
			CancellationException cancelled = Waits.pass();
			if (cancelled != null && this.onlyReads.getAsBoolean()) {
				throw Waits.interrupted(cancelled);
			}
		}
		Object result = forward(method, null);
		return (result != null && method.getReturnType() == Statement.class) ? this.statement : result;
	}

}
