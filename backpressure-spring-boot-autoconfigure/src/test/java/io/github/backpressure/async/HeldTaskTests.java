package io.github.backpressure.async;

import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import javax.sql.DataSource;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.Checkpoints;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Permit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Tasks that an untuned executor holds while other threads wait for them. */
class HeldTaskTests {

	/** Under the pool's timeout of 30 s, so that no test is saved by that. */
	private static final Duration SOON = Duration.ofSeconds(25);

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final Semaphore holding = new Semaphore(0);

	private volatile boolean closing;

	private final ApplicationContextRunner runner = this.app.with("executors.work.type=resource-constraining")
		.withUserConfiguration(Database.class)
		.withInitializer((context) -> context
			.addApplicationListener((event) -> this.closing = event instanceof ContextClosedEvent))
		.withBean(Rates.class)
		.withBean(Jobs.class);

	private final ExecutorService requests = Executors.newCachedThreadPool();

	@AfterEach
	void stopRequests() {
		this.requests.shutdownNow();
	}

	@Test
	void transactionalAndPlainMethodsShareACacheThatIsEvicted() {
		this.runner.run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			Rates rates = context.getBean(Rates.class);
			Runnable evict = context.getBean(CacheManager.class).getCache("rates")::clear;
			assertAllEnd(2000, (job) -> {
				Runnable read = (job % 25 == 0) ? evict : () -> rates.get(() -> {
				});
				return (job % 2 == 0) ? jobs.transactional(read) : jobs.plain(read);
			});
		});
	}

	@Test
	void aRequestGetsWhatAHeldTaskIsLoading() {
		this.runner.run((context) -> {
			Jobs jobs = holdShare(context, 8);
			Rates rates = context.getBean(Rates.class);
			CountDownLatch loading = new CountDownLatch(1);
			jobs.plain(() -> rates.get(loading::countDown));
			loading.await();
			assertThat(this.requests.submit(() -> rates.get(loading::countDown))).succeedsWithin(SOON);
		});
	}

	/** The backstop leaves the last connection alone while the holders only sleep. */
	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aTaskGetsTheLastConnectionForARequestThatWaitsForItsLock(boolean monitor) {
		this.runner.run((context) -> {
			context.getBean(HikariDataSource.class).setMaximumPoolSize(5);
			Jobs jobs = holdShare(context, 4);
			Consumer<Runnable> locked = monitor ? monitor(new Object()) : lock(new ReentrantLock());
			CompletableFuture<Void> job = jobs.plain(() -> locked.accept(context.getBean(Rates.class)::query));
			awaitPause(context);
			assertThat(this.requests.submit(() -> locked.accept(() -> {
			}))).succeedsWithin(SOON);
			assertThat(job).succeedsWithin(SOON);
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aTaskThatIsPausedForHeapInsideALockGoesOnForARequest(boolean monitor) {
		this.runner.run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			Consumer<Runnable> locked = monitor ? monitor(new Object()) : lock(new ReentrantLock());
			CountDownLatch heapTaken = new CountDownLatch(1);
			CountDownLatch started = new CountDownLatch(1);
			jobs.plain(() -> locked.accept(() -> {
				started.countDown();
				Uninterruptibles.awaitUninterruptibly(heapTaken);
				Checkpoints.pass();
			}));
			started.await();
			// A permit that is never started neither waits nor ends, so no backstop sees
			// it.
			Gate other = context.getBean(Admission.class)
				.gate("other", QueueSettings.resourceConstraining().build(), "predictive",
						ConstraintStrategies.predictive());
			Permit wholeHeap = other
				.acquire(new TaskProfile("large", 0, Load.NONE.withHeapBytes(Runtime.getRuntime().maxMemory())));
			try {
				heapTaken.countDown();
				awaitPause(context);
				assertThat(this.requests.submit(() -> locked.accept(() -> {
				}))).succeedsWithin(SOON);
			}
			finally {
				other.abandon(wholeHeap);
			}
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void transactionsWaitForChildrenThatWaitForChildren(boolean transactionalChildren) {
		this.runner.run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			Rates rates = context.getBean(Rates.class);
			Function<Runnable, CompletableFuture<Void>> child = transactionalChildren ? jobs::transactional
					: jobs::plain;
			assertAllEnd(24, (job) -> jobs.transactional(() -> child.apply(() -> {
				rates.query();
				child.apply(rates::query).join();
			}).join()));
		});
	}

	@Test
	void tasksThatMeetInATransactionGetMoreThanTheShare() {
		this.runner.run((context) -> {
			context.getBean(HikariDataSource.class).setMaximumPoolSize(6);
			Jobs jobs = context.getBean(Jobs.class);
			jobs.transactional(context.getBean(Rates.class)::query).join();
			Phaser meeting = new Phaser(6);
			assertAllEnd(6, (job) -> jobs.transactional(meeting::arriveAndAwaitAdvance));
		});
	}

	@Test
	void aWaitForTheShareEndsWithThePoolsOwnError() {
		this.runner.run((context) -> {
			HikariDataSource pool = context.getBean(HikariDataSource.class);
			pool.setMaximumPoolSize(1);
			pool.setConnectionTimeout(250);
			Jobs jobs = context.getBean(Jobs.class);
			jobs.transactional(() -> Futures.getUnchecked(this.requests.submit(this.app::hold)));
			this.app.awaitHeld(1);
			assertThat(jobs.plain(context.getBean(Rates.class)::query)).failsWithin(SOON)
				.withThrowableThat()
				.withRootCauseInstanceOf(SQLTransientConnectionException.class);
		});
	}

	@Test
	void waitingTasksUseAPoolThatIsEnlarged() {
		this.runner.run((context) -> {
			HikariDataSource pool = context.getBean(HikariDataSource.class);
			// Hikari opens at most as many connections at once as it was started with.
			context.getBean(Rates.class).query();
			pool.setMaximumPoolSize(2);
			Jobs jobs = holdShare(context, 1);
			IntStream.range(0, 7).forEach((job) -> jobs.transactional(this::sleepUntilReleased));
			awaitPause(context);
			pool.getHikariConfigMXBean().setMaximumPoolSize(10);
			assertThat(this.holding.tryAcquire(7, SOON.toSeconds(), TimeUnit.SECONDS)).isTrue();
		});
	}

	@Test
	void havingHeldSeveralConnectionsFades() {
		this.runner.run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			Rates rates = context.getBean(Rates.class);
			jobs.transactional(() -> rates.inTransaction(() -> rates.inTransaction(() -> rates.inTransaction(() -> {
			})))).join();
			assertAllEnd(20, (job) -> jobs.transactional(rates::query));
			holdShare(context, 8);
		});
	}

	@Test
	void aCallerWithTheLastConnectionMaySubmitMoreThanTheDefaultCapacity() {
		this.runner.run((context) -> {
			context.getBean(HikariDataSource.class).setMaximumPoolSize(1);
			Jobs jobs = context.getBean(Jobs.class);
			Rates rates = context.getBean(Rates.class);
			List<CompletableFuture<Void>> events = new ArrayList<>();
			rates.inTransaction(
					() -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {

						@Override
						public void afterCommit() {
							IntStream.range(0, 15_000).forEach((event) -> events.add(jobs.plain(rates::query)));
						}

					}));
			assertAllEnd(15_000, events::get);
		});
	}

	private Jobs holdShare(ApplicationContext context, int connections) throws InterruptedException {
		Jobs jobs = context.getBean(Jobs.class);
		IntStream.range(0, connections).forEach((job) -> jobs.transactional(this::sleepUntilReleased));
		assertThat(this.holding.tryAcquire(connections, SOON.toSeconds(), TimeUnit.SECONDS)).isTrue();
		return jobs;
	}

	/** Like a long query, this waits for no other thread as far as the gate can see. */
	private void sleepUntilReleased() {
		this.holding.release();
		while (!this.closing) {
			Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(200));
		}
	}

	private static void awaitPause(ApplicationContext context) {
		await().until(() -> TestApplication.queue(context, "work").snapshot().admission().paused() > 0);
	}

	private static void assertAllEnd(int count, IntFunction<CompletableFuture<Void>> job) {
		assertThat(CompletableFuture.allOf(IntStream.range(0, count).mapToObj(job).toArray(CompletableFuture[]::new)))
			.succeedsWithin(SOON);
	}

	private static Consumer<Runnable> monitor(Object monitor) {
		return (body) -> {
			synchronized (monitor) {
				body.run();
			}
		};
	}

	private static Consumer<Runnable> lock(Lock lock) {
		return (body) -> {
			lock.lock();
			try {
				body.run();
			}
			finally {
				lock.unlock();
			}
		};
	}

	static class Jobs {

		@Async("work")
		@Transactional
		CompletableFuture<Void> transactional(Runnable body) {
			return plain(body);
		}

		@Async("work")
		CompletableFuture<Void> plain(Runnable body) {
			body.run();
			return CompletableFuture.completedFuture(null);
		}

	}

	static class Rates {

		@Autowired
		private DataSource dataSource;

		@Cacheable(cacheNames = "rates", key = "'all'", sync = true)
		public Integer get(Runnable onMiss) {
			onMiss.run();
			return query();
		}

		Integer query() {
			return new JdbcTemplate(this.dataSource).queryForObject("select 1", Integer.class);
		}

		@Transactional(propagation = Propagation.REQUIRES_NEW)
		void inTransaction(Runnable body) {
			body.run();
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableCaching
	@EnableTransactionManagement
	static class Database {

		@Bean
		HikariDataSource dataSource() {
			HikariDataSource pool = new HikariDataSource();
			pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
			pool.setMaximumPoolSize(10);
			return pool;
		}

		@Bean
		DataSourceTransactionManager transactionManager(DataSource dataSource) {
			return new DataSourceTransactionManager(dataSource);
		}

		@Bean
		CacheManager cacheManager() {
			return new CaffeineCacheManager();
		}

	}

}
