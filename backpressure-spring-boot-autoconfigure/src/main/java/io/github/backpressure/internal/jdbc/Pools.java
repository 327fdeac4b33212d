package io.github.backpressure.internal.jdbc;

import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.ToIntFunction;

import javax.sql.DataSource;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.proxy.Checkpointed;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/** One {@link ConnectionPool} for each data source that opens connections by itself. */
final class Pools {

	private static final boolean METADATA = ClassUtils.isPresent(
			"org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider", Pools.class.getClassLoader());

	/** Weak, since a router's targets may come and go. */
	private final Map<DataSource, Optional<ConnectionPool>> pools = Collections.synchronizedMap(new WeakHashMap<>());

	private volatile ToIntFunction<DataSource> sizes = METADATA ? new PoolSizes(List.of()) : (dataSource) -> 0;

	void findMetadata(ListableBeanFactory beanFactory) {
		if (METADATA) {
			this.sizes = new PoolSizes(beanFactory);
		}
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
			known = this.pools.computeIfAbsent(dataSource,
					(key) -> counted ? Optional.empty() : Optional.of(pool(new WeakReference<>(key))));
		}
		return known.orElse(null);
	}

	private ConnectionPool pool(WeakReference<DataSource> reference) {
		return () -> {
			DataSource dataSource = reference.get();
			return (dataSource != null) ? this.sizes.applyAsInt(dataSource) : 0;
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
