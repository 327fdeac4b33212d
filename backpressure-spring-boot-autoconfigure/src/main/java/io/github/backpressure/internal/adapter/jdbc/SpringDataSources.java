package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.UnaryOperator;

import javax.sql.DataSource;

import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SmartDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ReflectionUtils;

/** The data sources of spring-jdbc that are not pools. Loaded only if it is present. */
final class SpringDataSources {

	static final String ROUTE = "determineTargetDataSource";

	private static final Method route = Objects
		.requireNonNull(ReflectionUtils.findMethod(AbstractRoutingDataSource.class, ROUTE));

	static {
		ReflectionUtils.makeAccessible(route);
	}

	private SpringDataSources() {
	}

	/** Such a connection is never closed, so a permit for it would never come back. */
	static boolean sharesOneConnection(DataSource dataSource) {
		return dataSource instanceof SmartDataSource;
	}

	/**
	 * Puts checkpoints beneath a delegating data source. Above a lazy one, they would
	 * count connections that are never opened.
	 * @return false if it has no delegate
	 */
	static boolean replaceDelegate(DataSource dataSource, UnaryOperator<DataSource> wrap) {
		if (!(dataSource instanceof DelegatingDataSource delegating)) {
			return false;
		}
		DataSource delegate = delegating.getTargetDataSource();
		if (delegate != null) {
			delegating.setTargetDataSource(wrap.apply(delegate));
		}
		return delegate != null;
	}

	/** True if all that its {@code getConnection} does is to ask the {@link #route}. */
	static boolean isRouter(DataSource dataSource) {
		Class<?> type = dataSource.getClass();
		return dataSource instanceof AbstractRoutingDataSource && Arrays.stream(type.getMethods())
			.filter((method) -> method.getName().equals("getConnection"))
			.allMatch((method) -> method.getDeclaringClass() == AbstractRoutingDataSource.class);
	}

	/** Picks a router's target. Call it once a connection, as a router may take turns. */
	static DataSource route(DataSource router) {
		return (DataSource) Objects.requireNonNull(ReflectionUtils.invokeMethod(route, router));
	}

}
