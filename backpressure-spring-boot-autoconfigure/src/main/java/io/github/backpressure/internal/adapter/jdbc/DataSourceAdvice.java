package io.github.backpressure.internal.adapter.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CancellationException;

import javax.sql.DataSource;

import io.github.backpressure.internal.adapter.proxy.Checkpointed;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.StoppableTask;
import io.github.backpressure.internal.checkpoint.Wait;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.InfrastructureProxy;

/** Hands a task its connections within the limit on their pool, and with checkpoints. */
final class DataSourceAdvice implements MethodInterceptor {

	private final DataSource target;

	private final Pools pools;

	private final boolean router;

	private final @Nullable HikariPoolField hikari;

	DataSourceAdvice(DataSource target, Pools pools, boolean router) {
		this.target = target;
		this.pools = pools;
		this.router = router;
		this.hikari = HikariPoolField.of(target);
	}

	/** Brings the proxy's fields up to date with the target's. */
	void refresh(Object proxy) {
		if (this.hikari != null) {
			this.hikari.copyTo(proxy);
		}
	}

	@Override
	public @Nullable Object invoke(MethodInvocation call) throws Throwable {
		Object result = handle(call);
		refresh(((ProxyMethodInvocation) call).getProxy());
		return result;
	}

	private @Nullable Object handle(MethodInvocation call) throws Throwable {
		@Nullable Object[] args = call.getArguments();
		switch (call.getMethod().getName()) {
			case "getConnection" -> {
				StoppableTask running = StoppableTask.current();
				GatedTask task = GatedTask.current();
				if ((running != null || task != null) && call.getMethod().getReturnType() == Connection.class) {
					if (running != null && !running.mayGoOn()) {
						throw Waits.stopped();
					}
					return (task != null) ? connect(task, call) : stoppable((Connection) call.proceed());
				}
			}
			case "isWrapperFor" -> {
				if (args.length == 1 && args[0] == Checkpointed.class) {
					return true;
				}
			}
			case "getWrappedObject" -> {
				if (!(this.target instanceof InfrastructureProxy)) {
					return this.target;
				}
			}
			default -> {
				// A pool that is asked to evict a connection knows only its own.
				if (args.length > 0 && args[0] instanceof Connection connection) {
					args[0] = JdbcProxy.targetOf(connection);
				}
			}
		}
		return call.proceed();
	}

	/** An elastic queue's task has no share to give back. */
	private static @Nullable Object stoppable(@Nullable Connection connection) throws ReflectiveOperationException {
		return (connection == null || JdbcProxy.isProxy(connection)) ? connection
				: new ConnectionProxy(connection, () -> {
				}).create(Connection.class);
	}

	private static Connection open(DataSource source, @Nullable Object[] args) throws SQLException {
		return (args.length == 0) ? source.getConnection() : source.getConnection((String) args[0], (String) args[1]);
	}

	private @Nullable Object connect(GatedTask task, MethodInvocation call) throws Throwable {
		DataSource source = this.router ? SpringDataSources.route(this.target) : this.target;
		Waits.Call open = this.router ? () -> open(source, call.getArguments()) : call::proceed;
		ConnectionPool pool = this.pools.of(source);
		if (pool == null) {
			return open.call();
		}
		Runnable release;
		try {
			release = task.acquire(pool);
		}
		catch (CancellationException ex) {
			throw Waits.interrupted(ex);
		}
		Connection connection = null;
		try {
			connection = (Connection) Waits.begin(task, Wait.REPLY, open);
			CancellationException cancelled = Waits.end(task);
			if (cancelled != null) {
				throw Waits.interrupted(cancelled);
			}
			if (connection == null || JdbcProxy.isProxy(connection)) {
				// It came from another bean, which has counted it.
				release.run();
				return connection;
			}
			return new ConnectionProxy(connection, release).create(Connection.class);
		}
		catch (Throwable ex) {
			try {
				Waits.closeAfter(ex, connection);
			}
			finally {
				release.run();
			}
			throw ex;
		}
	}

}
