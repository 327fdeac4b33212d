package io.github.backpressure.internal.adapter.jdbc;

import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;

import javax.sql.DataSource;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/** Reads a pool's current size through Boot's metadata. Loaded only if that exists. */
record PoolSizes(List<DataSourcePoolMetadataProvider> providers) implements ToIntFunction<DataSource> {

	PoolSizes(ListableBeanFactory beanFactory) {
		this(beanFactory.getBeanProvider(DataSourcePoolMetadataProvider.class).orderedStream().toList());
	}

	@Override
	public int applyAsInt(DataSource dataSource) {
		try {
			return Math.max(0, read(dataSource));
		}
		catch (RuntimeException ex) {
			// A provider may be the application's, and the gate must go on without it.
			return 0;
		}
	}

	private int read(DataSource dataSource) {
		for (DataSourcePoolMetadataProvider provider : this.providers) {
			DataSourcePoolMetadata metadata = provider.getDataSourcePoolMetadata(dataSource);
			if (metadata != null) {
				return Objects.requireNonNullElse(metadata.getMax(), 0);
			}
		}
		// Boot has no provider for some pools, and none at all during start-up.
		return KnownPool.sizeOf(dataSource);
	}

}
