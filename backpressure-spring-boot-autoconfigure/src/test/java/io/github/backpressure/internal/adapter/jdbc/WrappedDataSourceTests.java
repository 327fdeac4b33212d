package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Proxy;
import java.net.URL;
import java.time.Duration;
import java.util.function.UnaryOperator;

import javax.sql.DataSource;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.pool.DruidPooledConnection;
import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.internal.adapter.proxy.Proxies;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.RecordingTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class WrappedDataSourceTests {

	private static final String URL = "jdbc:h2:mem:wrapped";

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	@AutoClose
	private final HikariDataSource hikari = hikari(7);

	private final ApplicationContextRunner runner = this.app.with("executors.work.type=resource-constraining");

	@ParameterizedTest
	@ValueSource(ints = { Ordered.HIGHEST_PRECEDENCE, 0, Ordered.LOWEST_PRECEDENCE })
	void poolBeneathAWrapperThatHidesItKeepsItsShare(int order) {
		this.runner.withBean(Replacer.class, () -> new Replacer(order, WrappedDataSourceTests::opaque))
			.withBean(DataSource.class, () -> this.hikari)
			.run((context) -> assertThat(query(context).maxSize()).isEqualTo(7));
	}

	@Test
	void poolThatReplacesTheBeanHasCheckpoints() {
		try (HikariDataSource other = hikari(9)) {
			this.runner.withBean(Replacer.class, () -> new Replacer(0, (bean) -> other))
				.withBean(DataSource.class, () -> this.hikari)
				.run((context) -> assertThat(query(context).maxSize()).isEqualTo(9));
		}
	}

	@Test
	void unknownSizeIsWarnedOfOnce(CapturedOutput output) {
		this.runner.withBean(DataSource.class, () -> opaque(this.hikari)).run((context) -> {
			query(context);
			assertThat(query(context).timeout()).hasSeconds(30);
			assertThat(output).containsOnlyOnce("add a DataSourcePoolMetadataProvider");
		});
	}

	@ParameterizedTest
	@CsvSource({ "com.zaxxer.hikari.HikariDataSource, jdbcUrl, maximumPoolSize, connectionTimeout, 0",
			"org.apache.tomcat.jdbc.pool.DataSource, url, maxActive, maxWait, -1",
			"org.apache.commons.dbcp2.BasicDataSource, url, maxTotal, maxWaitMillis, -1",
			"com.alibaba.druid.pool.DruidDataSource, url, maxActive, maxWait, -1" })
	void poolTellsItsSizeAndTimeout(Class<? extends DataSource> type, String url, String size, String timeout,
			int unlimited) {
		DataSource dataSource = BeanUtils.instantiateClass(type);
		BeanWrapperImpl settings = new BeanWrapperImpl(dataSource);
		settings.setPropertyValue("driverClassName", "org.h2.Driver");
		settings.setPropertyValue(url, URL);
		settings.setPropertyValue(size, 17);
		settings.setPropertyValue(timeout, 4000);
		this.runner.withBean(DataSource.class, () -> dataSource, (bean) -> bean.setDestroyMethodName("close"))
			.run((context) -> {
				ConnectionPool pool = query(context);
				assertThat(pool.maxSize()).isEqualTo(17);
				assertThat(pool.timeout()).isEqualTo(Duration.ofSeconds(4));
				DataSource step = context.getBean(DataSource.class).unwrap(DataSource.class);
				assertThat(step).isInstanceOf(type);
				assertThat(step.unwrap(DataSource.class)).isSameAs(dataSource);
				if (context.getBean(DataSource.class) instanceof DruidDataSource druid) {
					try (DruidPooledConnection connection = druid.getConnection()) {
						assertThat(connection.isClosed()).isFalse();
					}
				}
			});
		DataSource patient = BeanUtils.instantiateClass(type);
		new BeanWrapperImpl(patient).setPropertyValue(timeout, unlimited);
		assertThat(KnownPool.timeoutOf(patient)).isNull();
	}

	private ConnectionPool query(ApplicationContext context) {
		this.task.enter();
		new JdbcTemplate(context.getBean(DataSource.class)).queryForList("select 1");
		assertThat(this.task.drain()).containsOnlyOnce("acquire", "RESULT", "release");
		return this.task.pools().get(0);
	}

	private static HikariDataSource hikari(int size) {
		HikariDataSource pool = new HikariDataSource();
		pool.setJdbcUrl(URL);
		pool.setMaximumPoolSize(size);
		return pool;
	}

	private static DataSource opaque(DataSource target) {
		return (DataSource) Proxy.newProxyInstance(WrappedDataSourceTests.class.getClassLoader(),
				new Class<?>[] { DataSource.class }, (proxy, method, args) -> method.getName().equals("isWrapperFor")
						? false : Proxies.forward(target, method, args));
	}

	record Replacer(int order, UnaryOperator<DataSource> replace) implements BeanPostProcessor, Ordered {

		@Override
		public int getOrder() {
			return this.order;
		}

		@Override
		public Object postProcessAfterInitialization(Object bean, String name) {
			return (bean instanceof DataSource dataSource) ? this.replace.apply(dataSource) : bean;
		}

	}

}
