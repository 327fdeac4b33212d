package io.github.backpressure.internal.jdbc;

import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariConfigMXBean;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.util.ClassUtils;

/** Reads a pool's current size through Boot's metadata. Loaded only if that exists. */
record PoolSizes(List<DataSourcePoolMetadataProvider> providers) implements ToIntFunction<DataSource> {

	private static final boolean HIKARI = ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource",
			PoolSizes.class.getClassLoader());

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
		// There are no providers during start-up, or without DataSourceAutoConfiguration.
		return HIKARI ? Hikari.size(dataSource) : 0;
	}

	private static final class Hikari {

		static int size(DataSource dataSource) {
			HikariConfigMXBean pool = DataSourceUnwrapper.unwrap(dataSource, HikariConfigMXBean.class);
			return (pool != null) ? pool.getMaximumPoolSize() : 0;
		}

	}

}
