package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Field;
import java.util.Objects;

import javax.sql.DataSource;

import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Copies Hikari's private {@code pool} field to a proxy. Boot reads it by reflection, for
 * the meters of active and idle connections and for checkpoint and restore, and a proxy's
 * own fields are empty.
 */
final class HikariPoolField {

	static final String OWNER = "com.zaxxer.hikari.HikariDataSource";

	static final String NAME = "pool";

	private final Field field;

	private final Object target;

	/** Hikari starts its pool with the first connection, and never replaces it. */
	private volatile boolean copied;

	private HikariPoolField(Field field, Object target) {
		this.field = field;
		this.target = target;
	}

	/** Returns null for any other kind of data source. */
	static @Nullable HikariPoolField of(DataSource dataSource) {
		Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(dataSource), dataSource);
		Field field = ReflectionUtils.findField(target.getClass(), NAME);
		return (field != null && field.getDeclaringClass().getName().equals(OWNER) && field.trySetAccessible())
				? new HikariPoolField(field, target) : null;
	}

	void copyTo(Object proxy) {
		if (!this.copied && this.field.getDeclaringClass().isInstance(proxy)) {
			Object pool = ReflectionUtils.getField(this.field, this.target);
			if (pool != null) {
				ReflectionUtils.setField(this.field, proxy, pool);
				this.copied = true;
			}
		}
	}

}
