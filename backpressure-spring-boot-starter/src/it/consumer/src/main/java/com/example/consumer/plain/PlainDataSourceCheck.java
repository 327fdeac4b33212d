package com.example.consumer.plain;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

import javax.sql.DataSource;

import com.example.consumer.Check;
import com.example.consumer.Jobs;
import org.h2.jdbcx.JdbcDataSource;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

import static org.assertj.core.api.Assertions.assertThat;

/** A data source has checkpoints without spring-jdbc, spring-web or a pool. */
@Configuration(proxyBeanMethods = false)
class PlainDataSourceCheck implements Check {

	private final Jobs jobs;

	private final DataSource dataSource;

	PlainDataSourceCheck(Jobs jobs, DataSource dataSource) {
		this.jobs = jobs;
		this.dataSource = dataSource;
	}

	@Bean
	static DataSource dataSource() {
		JdbcDataSource target = new JdbcDataSource();
		target.setURL("jdbc:h2:mem:");
		return (DataSource) new ProxyFactory(target).getProxy();
	}

	@Override
	public void whileFull() {
		assertThat(connectionHasCheckpoints()).isFalse();
	}

	@Override
	public void afterRecovery() {
		this.jobs.gated(() -> assertThat(connectionHasCheckpoints()).isTrue()).join();
	}

	private boolean connectionHasCheckpoints() {
		try (Connection connection = this.dataSource.getConnection();
				Statement statement = connection.createStatement()) {
			statement.execute("select 1");
			return Proxy.isProxyClass(connection.getClass());
		}
		catch (SQLException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
