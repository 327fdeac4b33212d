package io.github.backpressure.internal.adapter.jdbc;

import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.ToIntFunction;

import javax.sql.DataSource;

import io.github.backpressure.internal.adapter.proxy.Checkpointed;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/** One {@link ConnectionPool} for each data source that opens connections by itself. */
final class Pools {

	private static final boolean METADATA = ClassUtils.isPresent(
			"org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider", Pools.class.getClassLoader());

	/** Weak, since a router's targets may come and go. */
	private final Map<DataSource, Optional<ConnectionPool>> pools = Collections.synchronizedMap(new WeakHashMap<>());

	private volatile ToIntFunction<DataSource> sizes = KnownPool::sizeOf;

	private volatile boolean started;

	void findMetadata(ListableBeanFactory beanFactory) {
		if (METADATA) {
			this.sizes = new PoolSizes(beanFactory);
		}
		this.started = true;
	}

	/** Returns null if the connections pass other checkpoints, which count them. */
	@Nullable ConnectionPool of(DataSource dataSource) {
		if (dataSource instanceof Checkpointed) {
			return null;
		}
		Optional<ConnectionPool> known = this.pools.getOrDefault(dataSource, null);
		if (known == null) {
			// Asked outside the lock, as the answer comes from the application's code.
			boolean counted = wrapsCheckpoints(dataSource);
			if (!counted && this.started) {
				warnIfSizeIsUnknown(dataSource);
			}
			known = this.pools.computeIfAbsent(dataSource,
					(key) -> counted ? Optional.empty() : Optional.of(pool(new WeakReference<>(key))));
		}
		return known.orElse(null);
	}

	private void warnIfSizeIsUnknown(DataSource dataSource) {
		String type = dataSource.getClass().getName();
		// Spring's own data sources are not pools.
		if (!type.startsWith("org.springframework.jdbc.") && !KnownPool.isPool(dataSource)
				&& this.sizes.applyAsInt(dataSource) == 0) {
			LogFactory.getLog(Pools.class)
				.warn("The size of %s is unknown, so tasks may take all of its connections. If it is a pool, add a DataSourcePoolMetadataProvider bean for it."
					.formatted(type));
		}
	}

	private ConnectionPool pool(WeakReference<DataSource> reference) {
		return new ConnectionPool() {

			@Override
			public int maxSize() {
				DataSource dataSource = reference.get();
				return (dataSource != null) ? Pools.this.sizes.applyAsInt(dataSource) : 0;
			}

			@Override
			public Duration timeout() {
				DataSource dataSource = reference.get();
				Duration timeout = (dataSource != null) ? KnownPool.timeoutOf(dataSource) : null;
				return (timeout != null) ? timeout : ConnectionPool.super.timeout();
			}

		};
	}

	private static boolean wrapsCheckpoints(DataSource dataSource) {
		try {
			return dataSource.isWrapperFor(Checkpointed.class);
		}
		catch (SQLException | RuntimeException ex) {
			// Then no pool's size shows through it either, so it has no limit of its own.
			return false;
		}
	}

}
