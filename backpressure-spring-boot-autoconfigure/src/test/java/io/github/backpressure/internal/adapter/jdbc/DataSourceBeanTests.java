package io.github.backpressure.internal.adapter.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.RecordingTask;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.health.DataSourceHealthContributorAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.metrics.DataSourcePoolMetricsAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class DataSourceBeanTests {

	private static final String GATED = "executors.work.type=resource-constraining";

	private static final List<String> ONE_QUERY = List.of("acquire", "REPLY", "end", "RESULT", "end", "release",
			"pass");

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@RegisterExtension
	final RecordingTask task = new RecordingTask();

	private final List<HikariDataSource> pools = new ArrayList<>();

	@AfterEach
	void closePools() {
		this.pools.forEach(HikariDataSource::close);
	}

	@Test
	void hikariKeepsItsClassSettingsMetersAndHealthAndIsClosed() {
		AtomicReference<HikariDataSource> bean = new AtomicReference<>();
		boot(GATED)
			.withConfiguration(AutoConfigurations.of(DataSourcePoolMetricsAutoConfiguration.class,
					DataSourceHealthContributorAutoConfiguration.class))
			.withBean(SimpleMeterRegistry.class)
			.withPropertyValues("spring.datasource.hikari.maximum-pool-size=7")
			.run((context) -> {
				MeterRegistry meters = context.getBean(MeterRegistry.class);
				bean.set(context.getBean(HikariDataSource.class));
				assertThat(query(bean.get())).isEqualTo(ONE_QUERY);
				context.getBeanProvider(MeterBinder.class).forEach((binder) -> binder.bindTo(meters));
				assertThat(meters.get("hikaricp.connections.max").gauge().value()).isEqualTo(7);
				assertThat(meters.get("jdbc.connections.max").gauge().value()).isEqualTo(7);
				try (Connection connection = bean.get().getConnection()) {
					assertThat(connection.isClosed()).isFalse();
					assertThat(meters.get("jdbc.connections.active").gauge().value()).isOne();
				}
				assertThat(context.getBean("dbHealthContributor", HealthIndicator.class).health().getStatus())
					.isEqualTo(Status.UP);
				assertThat(DataSourceUnwrapper.unwrap(bean.get(), HikariDataSource.class)).isNotNull();
				bean.get().setMaximumPoolSize(9);
				assertThat(this.task.pools().get(0).maxSize()).isEqualTo(9);
			});
		assertThat(bean.get().isClosed()).isTrue();
	}

	@ParameterizedTest
	@ValueSource(strings = { "org.apache.tomcat.jdbc.pool.DataSource", "org.apache.commons.dbcp2.BasicDataSource" })
	void otherPoolsKeepTheirClassAndTellTheirSize(Class<? extends DataSource> type) {
		boot(GATED)
			.withPropertyValues("spring.datasource.type=" + type.getName(), "spring.datasource.tomcat.max-active=17",
					"spring.datasource.dbcp2.max-total=17")
			.run((context) -> {
				assertThat(query(context.getBean(type))).isEqualTo(ONE_QUERY);
				assertThat(this.task.pools().get(0).maxSize()).isEqualTo(17);
			});
	}

	@Test
	void nothingIsWrappedWithoutAGatedQueueOrWhenSwitchedOff() {
		for (ApplicationContextRunner runner : List.of(boot(), boot("executors.work.capacity=1"),
				boot(GATED, "checkpoints.enabled=false"))) {
			runner.run((context) -> assertThat(context.getBean(DataSource.class))
				.isExactlyInstanceOf(HikariDataSource.class));
		}
	}

	@Test
	void gatedChannelInThePropertiesIsEnough() {
		boot("channels.items.type=resource-constraining").withPropertyValues("spring.main.lazy-initialization=true")
			.run((context) -> assertThat(query(context.getBean(DataSource.class))).isEqualTo(ONE_QUERY));
	}

	@Test
	void channelThatIsGatedOnlyInCodeIsReported(CapturedOutput output) {
		boot().run((context) -> context.getBean(Channels.class)
			.named("items", String.class)
			.settings(QueueSettings.resourceConstraining().build())
			.buildReceiver());
		assertThat(output).contains("Queue 'items' is resource-constraining only in code");
	}

	@Test
	void finalClassKeepsItsTypeAndIsReported(CapturedOutput output) {
		this.app.with(GATED)
			.withBean("plain", JdbcDataSource.class, DataSourceBeanTests::unpooled)
			.run((context) -> assertThat(query(context.getBean(JdbcDataSource.class))).isEmpty());
		assertThat(output).contains("DataSource 'plain' has no checkpoints");
	}

	@Test
	void finalClassInsideADelegatingDataSourceHasCheckpointsAndNoSize() {
		this.app.with(GATED).withBean(DataSource.class, () -> new DelegatingDataSource(unpooled())).run((context) -> {
			assertThat(query(context.getBean(DataSource.class))).isEqualTo(ONE_QUERY);
			assertThat(this.task.pools().get(0).maxSize()).isZero();
		});
	}

	@Test
	void embeddedDatabaseHasCheckpoints() {
		this.app.with(GATED)
			.withBean(EmbeddedDatabase.class,
					() -> new EmbeddedDatabaseBuilder().setType(EmbeddedDatabaseType.H2)
						.generateUniqueName(true)
						.build())
			.run((context) -> assertThat(query(context.getBean(EmbeddedDatabase.class))).isEqualTo(ONE_QUERY));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void beanThatIsAlreadyAProxyHasCheckpoints(boolean ofClass) {
		ProxyFactory factory = new ProxyFactory(pool(4));
		factory.setProxyTargetClass(ofClass);
		this.app.with(GATED).withBean(DataSource.class, () -> (DataSource) factory.getProxy()).run((context) -> {
			assertThat(query(context.getBean(DataSource.class))).isEqualTo(ONE_QUERY);
			assertThat(context.getBean(DataSource.class) instanceof HikariDataSource).isEqualTo(ofClass);
			assertThat(this.task.pools().get(0).maxSize()).isEqualTo(4);
		});
	}

	@Test
	void layersOverABeanCountAConnectionOnce() {
		List<Function<DataSource, DataSource>> layers = List.of(DelegatingDataSource::new,
				TransactionAwareDataSourceProxy::new, Router::new, Decorator::new, (pool) -> lazy(new Router(pool)));
		boot(GATED).run((context) -> {
			for (Function<DataSource, DataSource> layer : layers) {
				Object bean = context.getAutowireCapableBeanFactory()
					.initializeBean(layer.apply(context.getBean(DataSource.class)), "layer");
				assertThat(query((DataSource) bean)).isEqualTo(ONE_QUERY);
			}
			assertThat(Set.copyOf(this.task.pools())).hasSize(1);
		});
	}

	@Test
	void poolsInsideALazyRouterAreCountedApartAndOnlyWhenUsed() {
		Router router = new Router(pool(3), pool(5));
		router.afterPropertiesSet();
		this.app.with(GATED).withBean(DataSource.class, () -> lazy(router)).run((context) -> {
			DataSource dataSource = context.getBean(DataSource.class);
			this.task.enter();
			dataSource.getConnection().close();
			assertThat(this.task.drain()).isEmpty();
			for (int i = 0; i < 4; i++) {
				assertThat(query(dataSource)).isEqualTo(ONE_QUERY);
			}
			assertThat(this.task.pools()).map(ConnectionPool::maxSize).containsExactly(3, 5, 3, 5);
			assertThat(Set.copyOf(this.task.pools())).hasSize(2);
		});
	}

	private ApplicationContextRunner boot(String... properties) {
		return this.app.with(properties).withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class));
	}

	private List<String> query(DataSource dataSource) {
		this.task.enter();
		new JdbcTemplate(dataSource).queryForList("select 1");
		GatedTask.setCurrent(null);
		return this.task.drain();
	}

	private HikariDataSource pool(int size) {
		HikariDataSource pool = new HikariDataSource();
		pool.setJdbcUrl("jdbc:h2:mem:");
		pool.setMaximumPoolSize(size);
		this.pools.add(pool);
		return pool;
	}

	private static JdbcDataSource unpooled() {
		JdbcDataSource dataSource = new JdbcDataSource();
		dataSource.setURL("jdbc:h2:mem:");
		return dataSource;
	}

	private static DataSource lazy(Router target) {
		target.afterPropertiesSet();
		LazyConnectionDataSourceProxy lazy = new LazyConnectionDataSourceProxy();
		lazy.setTargetDataSource(target);
		lazy.setDefaultAutoCommit(true);
		lazy.setDefaultTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
		return lazy;
	}

	/** Its targets take turns. */
	static class Router extends AbstractRoutingDataSource {

		private int turn;

		Router(DataSource... targets) {
			setTargetDataSources(Map.of(0, targets[0], 1, targets[targets.length - 1]));
		}

		@Override
		protected Object determineCurrentLookupKey() {
			return this.turn++ % 2;
		}

	}

	/** A wrapper such as a tracing library's. */
	static class Decorator extends AbstractDataSource {

		private final DataSource target;

		Decorator(DataSource target) {
			this.target = target;
		}

		@Override
		public Connection getConnection() throws SQLException {
			return this.target.getConnection();
		}

		@Override
		public Connection getConnection(String user, String password) throws SQLException {
			return this.target.getConnection(user, password);
		}

		@Override
		public boolean isWrapperFor(Class<?> type) throws SQLException {
			return this.target.isWrapperFor(type);
		}

	}

}
