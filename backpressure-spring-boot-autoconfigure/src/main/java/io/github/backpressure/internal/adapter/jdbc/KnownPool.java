package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

import javax.sql.DataSource;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ClassUtils;

/** A kind of connection pool on the class path, and the getters of its settings. */
record KnownPool(Class<?> type, Method size, Method timeout) {

	static final List<KnownPool> ALL = Stream
		.of(find("com.zaxxer.hikari.HikariDataSource", "getMaximumPoolSize", "getConnectionTimeout"),
				find("org.apache.tomcat.jdbc.pool.DataSourceProxy", "getMaxActive", "getMaxWait"),
				find("org.apache.commons.dbcp2.BasicDataSource", "getMaxTotal", "getMaxWaitDuration"),
				find("com.alibaba.druid.pool.DruidDataSource", "getMaxActive", "getMaxWait"))
		.flatMap(Function.identity())
		.toList();

	private static Stream<KnownPool> find(String name, String size, String timeout) {
		try {
			Class<?> type = ClassUtils.forName(name, KnownPool.class.getClassLoader());
			return Stream.of(new KnownPool(type, type.getMethod(size), type.getMethod(timeout)));
		}
		catch (ReflectiveOperationException | LinkageError ex) {
			return Stream.empty();
		}
	}

	static boolean isPool(Object bean) {
		return ALL.stream().anyMatch((pool) -> pool.type.isInstance(bean));
	}

	/** Returns 0 if the size is not known, or has no limit. */
	static int sizeOf(DataSource dataSource) {
		return (int) Math.max(0, read(dataSource, KnownPool::size));
	}

	/** Returns null if the wait is not known, or has no limit. */
	static @Nullable Duration timeoutOf(DataSource dataSource) {
		long millis = read(dataSource, KnownPool::timeout);
		// Hikari keeps "no limit" as the largest int.
		return (millis > 0 && millis < Integer.MAX_VALUE) ? Duration.ofMillis(millis) : null;
	}

	private static long read(DataSource dataSource, Function<KnownPool, Method> getter) {
		for (KnownPool known : ALL) {
			try {
				Object pool = known.unwrap(dataSource);
				if (pool != null) {
					Object value = getter.apply(known).invoke(pool);
					return (value instanceof Duration duration) ? duration.toMillis() : ((Number) value).longValue();
				}
			}
			catch (ReflectiveOperationException | SQLException | RuntimeException ex) {
				// A wrapper may refuse to unwrap, and the gate must go on without it.
			}
		}
		return 0;
	}

	private @Nullable Object unwrap(DataSource dataSource) throws SQLException {
		if (this.type.isInstance(dataSource)) {
			return dataSource;
		}
		return dataSource.isWrapperFor(this.type) ? dataSource.unwrap(this.type) : null;
	}

}
