package io.github.backpressure.internal.adapter.jdbc;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.Checkpoints;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.internal.adapter.proxy.Proxies;
import io.github.backpressure.internal.checkpoint.GatedTask;
import jakarta.persistence.EntityManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/** A backlog of transactional jobs on an untuned executor, beside requests. */
class ConnectionLimitTests {

	private static final int JOBS = 1000;

	/** Of Hikari's ten connections. */
	private static final int SHARE = 8;

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final ApplicationContextRunner runner = this.app.with("executors.work.type=resource-constraining")
		.withUserConfiguration(Database.class)
		.withBean(Jobs.class)
		.withBean(Audit.class);

	private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

	private final AtomicInteger peak = new AtomicInteger();

	@Test
	void backlogLeavesConnectionsForRequests() {
		this.runner.run((context) -> {
			JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
			runBacklog(context, () -> jdbc.queryForList("select 1"));
		});
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void onVirtualThreads() {
		this.runner.withPropertyValues("backpressure.executors.work.virtual-threads=true").run((context) -> {
			JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
			runBacklog(context, () -> jdbc.queryForList("select 1"));
		});
	}

	@Test
	void withJpa() {
		this.runner.withUserConfiguration(Jpa.class).run((context) -> {
			EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
			runBacklog(context,
					() -> SharedEntityManagerCreator.createSharedEntityManager(factory)
						.createNativeQuery("select 1")
						.getResultList());
		});
	}

	@Test
	void withTwoDataSources() {
		this.runner.run((context) -> {
			HikariDataSource second = context.getBean("second", HikariDataSource.class);
			TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(second));
			List<CompletableFuture<Void>> jobs = submit(context,
					() -> transaction.executeWithoutResult((status) -> hold(second)));
			this.app.awaitHeld(SHARE);
			request(second);
			request(context.getBean(HikariDataSource.class));
			finish(jobs);
		});
	}

	@Test
	void withRequiresNewThatHasBeenSeenBefore() {
		this.runner.run((context) -> {
			HikariDataSource pool = context.getBean(HikariDataSource.class);
			Audit audit = context.getBean(Audit.class);
			context.getBean(Jobs.class).run(() -> audit.record(() -> note(pool))).join();
			List<CompletableFuture<Void>> jobs = submit(context, () -> audit.record(() -> hold(pool)));
			this.app.awaitHeld(1);
			finish(jobs, pool.getMaximumPoolSize());
		});
	}

	@Test
	void withRequiresNewThatIsFirstSeenWhenTheShareIsTaken() {
		this.runner.run((context) -> {
			HikariDataSource pool = context.getBean(HikariDataSource.class);
			Audit audit = context.getBean(Audit.class);
			List<CompletableFuture<Void>> jobs = submit(context, () -> {
				hold(pool);
				audit.record(() -> note(pool));
			});
			this.app.awaitHeld(SHARE);
			request(pool);
			// A holder asks the pool itself.
			finish(jobs, pool.getMaximumPoolSize());
		});
	}

	private void runBacklog(ApplicationContext context, Runnable query) throws InterruptedException {
		HikariDataSource pool = context.getBean(HikariDataSource.class);
		List<CompletableFuture<Void>> jobs = submit(context, () -> {
			query.run();
			hold(pool);
		});
		this.app.awaitHeld(SHARE);
		request(pool);
		assertThat(TestApplication.queue(context, "work").snapshot().running()).isLessThan(JOBS / 10);
		finish(jobs);
	}

	private static List<CompletableFuture<Void>> submit(ApplicationContext context, Runnable body) {
		Jobs jobs = context.getBean(Jobs.class);
		return Stream.generate(() -> jobs.run(body)).limit(JOBS).toList();
	}

	private void hold(HikariDataSource pool) {
		note(pool);
		try {
			Checkpoints.await(this.app::hold);
		}
		catch (InterruptedException ex) {
			throw new IllegalStateException(ex);
		}
	}

	private void note(HikariDataSource pool) {
		this.threads.add(Thread.currentThread());
		this.peak.accumulateAndGet(((CountingPool) pool).heldByTasks(), Math::max);
	}

	/** While jobs are held none gives a connection back, so this one was left free. */
	private static void request(HikariDataSource pool) {
		assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isLessThan(pool.getMaximumPoolSize());
		assertThat(new JdbcTemplate(pool).queryForObject("select 1", Integer.class)).isOne();
	}

	private void finish(List<CompletableFuture<Void>> jobs) {
		finish(jobs, SHARE);
	}

	private void finish(List<CompletableFuture<Void>> jobs, int connections) {
		this.app.release();
		jobs.forEach(CompletableFuture::join);
		assertThat(this.peak.get()).as("connections held at once").isLessThanOrEqualTo(connections);
		assertThat(this.threads.size()).as("threads").isLessThan(JOBS / 10);
	}

	static class Jobs {

		@Async("work")
		@Transactional
		CompletableFuture<Void> run(Runnable body) {
			body.run();
			return CompletableFuture.completedFuture(null);
		}

	}

	static class Audit {

		@Transactional(propagation = Propagation.REQUIRES_NEW)
		void record(Runnable body) {
			body.run();
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableTransactionManagement(proxyTargetClass = true)
	static class Database {

		@Bean
		@Primary
		CountingPool first() {
			return new CountingPool();
		}

		@Bean
		CountingPool second() {
			return new CountingPool();
		}

		@Bean
		PlatformTransactionManager transactionManager(DataSource dataSource) {
			return new DataSourceTransactionManager(dataSource);
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class Jpa {

		@Bean
		LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
			LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
			factory.setDataSource(dataSource);
			factory.setManagedTypes(PersistenceManagedTypes.of());
			factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
			return factory;
		}

		@Bean
		@Primary
		PlatformTransactionManager jpaTransactionManager(EntityManagerFactory factory) {
			return new JpaTransactionManager(factory);
		}

	}

	/** Counts the connections that tasks hold. Hikari's own count is not a snapshot. */
	static class CountingPool extends HikariDataSource {

		private final AtomicInteger held = new AtomicInteger();

		CountingPool() {
			setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
			setMaximumPoolSize(10);
		}

		public int heldByTasks() {
			return this.held.get();
		}

		@Override
		public Connection getConnection() throws SQLException {
			Connection connection = super.getConnection();
			if (GatedTask.current() == null) {
				return connection;
			}
			this.held.incrementAndGet();
			return (Connection) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] { Connection.class },
					(proxy, method, args) -> {
						if (method.getName().equals("close")) {
							this.held.decrementAndGet();
						}
						return Proxies.forward(connection, method, args);
					});
		}

	}

}
