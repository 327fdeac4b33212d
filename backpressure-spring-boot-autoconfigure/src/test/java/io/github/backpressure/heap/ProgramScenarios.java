package io.github.backpressure.heap;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;

import javax.sql.DataSource;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.Checkpoints;
import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import io.github.backpressure.autoconfigure.BackpressureCheckpointAutoConfiguration;

import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs drawn programs on eight plain threads, and then on an untuned executor. The
 * arguments are the first seed and the number of seeds.
 */
final class ProgramScenarios {

	private static final int TASKS = 60;

	/** Under the pool's timeout, so that no draw is saved by that. */
	private static final int PATIENCE_SECONDS = 25;

	private final List<Consumer<Runnable>> locks;

	private final JdbcTemplate jdbc;

	private final TransactionTemplate transaction;

	private final TransactionTemplate newTransaction;

	private final Jobs jobs;

	private ProgramScenarios(DataSource dataSource, Jobs jobs, SplittableRandom random) {
		this.jdbc = new JdbcTemplate(dataSource);
		this.transaction = new TransactionTemplate(new DataSourceTransactionManager(dataSource));
		this.newTransaction = new TransactionTemplate(this.transaction.getTransactionManager());
		this.newTransaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
		this.jobs = jobs;
		this.locks = Stream.generate(() -> drawLock(random)).limit(Program.LOCKS).toList();
	}

	public static void main(String[] args) {
		SmallJvm.exitOnFailure();
		int first = Integer.parseInt(args[0]);
		for (int seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
			run(seed, false);
			run(seed, true);
		}
		System.exit(0);
	}

	private static void run(int seed, boolean gated) {
		AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
		for (String name : List.of("work", "children")) {
			if (gated) {
				TestPropertyValues.of("backpressure.executors." + name + ".type=resource-constraining")
					.applyTo(context);
			}
			else {
				context.registerBean(name, Executor.class, () -> Executors.newFixedThreadPool(8));
			}
		}
		context.registerBean(HikariDataSource.class, ProgramScenarios::pool);
		context.register(Jobs.class, BackpressureAutoConfiguration.class,
				BackpressureCheckpointAutoConfiguration.class);
		context.refresh();
		SplittableRandom random = new SplittableRandom(seed);
		ProgramScenarios scenario = new ProgramScenarios(context.getBean(DataSource.class), context.getBean(Jobs.class),
				random);
		List<Program> programs = Stream.generate(() -> Program.draw(random)).limit(3).toList();
		long start = System.nanoTime();
		assertThat(scenario.submit(programs, random))
			.as("seed %d on %s: %s", seed, gated ? "ours" : "plain threads", programs)
			.succeedsWithin(PATIENCE_SECONDS, TimeUnit.SECONDS);
		System.out.printf("seed %d, gated %b: %d ms%n", seed, gated, (System.nanoTime() - start) / 1_000_000);
		context.close();
	}

	/** In half of the draws each program is a method, and else they share one. */
	private CompletableFuture<Void> submit(List<Program> programs, SplittableRandom random) {
		boolean ownMethods = random.nextBoolean();
		CompletableFuture<?>[] results = new CompletableFuture<?>[TASKS];
		for (int i = 0; i < TASKS; i++) {
			int drawn = random.nextInt(programs.size());
			Runnable task = () -> run(programs.get(drawn), new ArrayList<>());
			results[i] = switch (ownMethods ? drawn : 0) {
				case 0 -> this.jobs.first(task);
				case 1 -> this.jobs.second(task);
				default -> this.jobs.third(task);
			};
		}
		return CompletableFuture.allOf(results);
	}

	private void run(Program program, List<byte[]> kept) {
		Runnable inside = () -> program.inside().forEach((step) -> run(step, kept));
		switch (program.step()) {
			case SEQUENCE -> inside.run();
			case LOCK -> this.locks.get(program.argument()).accept(inside);
			case TRANSACTION -> this.transaction.executeWithoutResult((status) -> inside.run());
			case NEW_TRANSACTION -> this.newTransaction.executeWithoutResult((status) -> query());
			case QUERY -> query();
			case CHILD -> this.jobs.child(this::query).join();
			case WAIT -> Checkpoints.await(() -> LockSupport.parkNanos(program.argument() * 3_000_000L));
			case ALLOCATE -> {
				for (int i = 0; i < 16 * program.argument(); i++) {
					kept.add(new byte[64 * 1024]);
					Checkpoints.pass();
				}
			}
		}
	}

	private void query() {
		assertThat(this.jdbc.queryForObject("select 1", Integer.class)).isOne();
	}

	private static Consumer<Runnable> drawLock(SplittableRandom random) {
		return switch (random.nextInt(5)) {
			case 0 -> monitor(new Object());
			case 1 -> lock(new ReentrantLock(random.nextBoolean()));
			case 2 -> semaphore(new Semaphore(random.nextInt(1, 4)));
			case 3 -> lockingLoader(Caffeine.newBuilder().build());
			default -> futureLoader(new AtomicReference<>());
		};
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

	private static Consumer<Runnable> semaphore(Semaphore semaphore) {
		return (body) -> {
			semaphore.acquireUninterruptibly();
			try {
				body.run();
			}
			finally {
				semaphore.release();
			}
		};
	}

	/** A cache that is evicted at once, and loads under a lock. */
	private static Consumer<Runnable> lockingLoader(Cache<String, String> cache) {
		return (body) -> cache.invalidate(cache.get("key", (key) -> {
			body.run();
			return key;
		}));
	}

	/** A cache that is evicted at once, and has other readers wait on a future. */
	private static Consumer<Runnable> futureLoader(AtomicReference<CompletableFuture<Void>> loading) {
		return (body) -> {
			CompletableFuture<Void> own = new CompletableFuture<>();
			CompletableFuture<Void> other = loading.compareAndExchange(null, own);
			if (other != null) {
				other.join();
				return;
			}
			body.run();
			loading.set(null);
			own.complete(null);
		};
	}

	private static HikariDataSource pool() {
		HikariDataSource pool = new HikariDataSource();
		pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
		return pool;
	}

	static class Jobs {

		@Async("work")
		CompletableFuture<Void> first(Runnable task) {
			return CompletableFuture.runAsync(task, Runnable::run);
		}

		@Async("work")
		CompletableFuture<Void> second(Runnable task) {
			return first(task);
		}

		@Async("work")
		CompletableFuture<Void> third(Runnable task) {
			return first(task);
		}

		@Async("children")
		CompletableFuture<Void> child(Runnable task) {
			return first(task);
		}

	}

}
