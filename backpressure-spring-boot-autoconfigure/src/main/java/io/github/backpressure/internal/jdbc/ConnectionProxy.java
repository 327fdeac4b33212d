package io.github.backpressure.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.Statement;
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

	private final Runnable release;

	ConnectionProxy(Connection target, Runnable release) {
		super(target);
		this.release = release;
	}

	@Override
	@Nullable Object handle(Object proxy, Method method, @Nullable Object @Nullable [] args) throws Throwable {
		return switch (method.getName()) {
			case "createStatement", "prepareStatement", "prepareCall" -> {
				Object statement = forward(method, args);
				yield (statement instanceof Statement)
						? new StatementProxy(statement, proxy, sql(args)).create(method.getReturnType()) : statement;
			}
			case "commit", "rollback" -> complete(method, args);
			case "close", "abort" -> close(method, args);
			default -> forward(method, args);
		};
	}

	private @Nullable Object complete(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		GatedTask task = GatedTask.current();
		if (task == null) {
			return forward(method, args);
		}
		Object result = Waits.begin(task, Wait.REPLY, () -> forward(method, args));
		Waits.end(task);
		return result;
	}

	private @Nullable Object close(Method method, @Nullable Object @Nullable [] args) throws Throwable {
		if (this.closed.getAndSet(true)) {
			return forward(method, args);
		}
		Object result;
		try {
			result = forward(method, args);
		}
		finally {
			this.release.run();
		}
		Waits.pass();
		return result;
	}

}
