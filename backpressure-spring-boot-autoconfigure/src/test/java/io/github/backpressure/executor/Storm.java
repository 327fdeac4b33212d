package io.github.backpressure.executor;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** Producers that do all that can be done to one executor, while it is being stopped. */
final class Storm {

	private static final int PRODUCERS = 3;

	private final Scenario scenario;

	private final Faults faults;

	private final Books books = new Books();

	private final BackpressureExecutor executor;

	private final ManagedQueue queue;

	private final CountDownLatch stepsBeforeStop;

	Storm(Scenario scenario, Faults faults) {
		this.scenario = scenario;
		this.faults = faults;
		this.executor = faults.plugInto(BackpressureExecutor.builder("storm").settings(scenario.settings())).build();
		this.queue = this.executor.queue();
		this.queue.addTimingListener((waited, ran) -> faults.callback());
		if (scenario.settings().type() == QueueType.RESOURCE_CONSTRAINING) {
			// The heap is the whole test run's, and so may be full through no fault here.
			this.queue.reconfigure((settings) -> settings.noThreshold("heap").threshold("db", 0.5));
		}
		this.stepsBeforeStop = new CountDownLatch(scenario.steps() * (1 + scenario.random(2).nextInt(PRODUCERS)));
	}

	void run() throws Exception {
		List<Future<?>> producers = new ArrayList<>();
		for (int i = 0; i < PRODUCERS; i++) {
			Random random = this.scenario.random(3 + i);
			producers.add(CompletableFuture.runAsync(() -> produce(random), Storm::startProducer));
		}
		// A hanging callback may have caught the producers.
		var unused = this.stepsBeforeStop.await(100, TimeUnit.MILLISECONDS);
		this.faults.onStopping();
		stop();
		for (Future<?> producer : producers) {
			producer.get(30, TimeUnit.SECONDS);
		}
		assertThat(this.executor.awaitTermination(30, TimeUnit.SECONDS)).as("terminated: %s", this.queue.snapshot())
			.isTrue();
		assertThat(this.executor.isTerminated()).as("still terminated").isTrue();
		this.books.audit(this.scenario, this.queue.snapshot());
		this.queue.snapshot()
			.outcomes()
			.forEach((outcome,
					count) -> assertThat(this.queue.outcomesByKind()
						.values()
						.stream()
						.mapToLong((kind) -> kind.getOrDefault(outcome, 0L))
						.sum()).as("%s by kind", outcome).isEqualTo(count));
		this.faults.close();
		eventually(() -> assertThat(this.queue.snapshot().threads()).as("threads left").isZero());
	}

	private static void startProducer(Runnable steps) {
		Thread thread = new Thread(steps);
		// Under caller-runs it is told of the tasks that fail on purpose.
		thread.setUncaughtExceptionHandler((any, failure) -> {
		});
		thread.start();
	}

	private void stop() {
		switch (this.scenario.stop()) {
			case CLOSE -> this.executor.close();
			case SHUTDOWN -> this.executor.shutdown();
			case SHUTDOWN_NOW -> this.executor.shutdownNow().forEach((task) -> {
				if (task instanceof Witness witness) {
					witness.handedBack = true;
				}
			});
		}
	}

	private void produce(Random random) {
		List<Future<?>> futures = new ArrayList<>();
		for (int i = 0; i < this.scenario.steps(); i++) {
			step(random, futures);
			this.stepsBeforeStop.countDown();
		}
	}

	private void step(Random random, List<Future<?>> futures) {
		switch (random.nextInt(24)) {
			case 0 -> flood(random.nextInt(400), random.nextInt(3) == 0);
			case 1 -> resize(random);
			case 2 -> {
				this.queue.pause();
				flood(random.nextInt(10), true);
				this.queue.resume();
			}
			case 3 -> this.faults.sample();
			case 4 -> assertThat(this.queue.usage().used()).isLessThanOrEqualTo(this.scenario.mostSlots());
			case 5, 6 -> LockSupport.parkNanos(random.nextInt(300_000));
			case 7, 8, 9, 10 -> cancel(random, futures);
			case 11, 12, 13 -> offer(task(random, 0), false);
			default -> futures.add(offer(task(random, 0), true));
		}
	}

	private void flood(int tasks, boolean withFutures) {
		for (int i = 0; i < tasks; i++) {
			offer(new Witness(this.books, false, Thread::onSpinWait), withFutures);
		}
	}

	private void resize(Random random) {
		QueueSettings largest = this.scenario.settings();
		int capacity = 1 + random.nextInt(largest.capacity());
		int concurrency = 1 + random.nextInt(Math.min(capacity, largest.maxConcurrency()));
		this.queue.reconfigure((settings) -> settings.capacity(capacity).maxConcurrency(concurrency));
	}

	private void cancel(Random random, List<Future<?>> futures) {
		int back = 1 + random.nextInt(4);
		boolean interrupt = random.nextBoolean();
		Future<?> future = (back <= futures.size()) ? futures.get(futures.size() - back) : null;
		if (future != null) {
			future.cancel(interrupt);
			assertThat(future.isDone()).as("done once cancel has returned").isTrue();
		}
	}

	private Witness task(Random random, int depth) {
		Random own = new Random(random.nextLong());
		Runnable body = switch (random.nextInt((depth < 2) ? 12 : 10)) {
			case 0, 1, 2 -> () -> LockSupport.parkNanos(own.nextInt(200_000));
			// Long enough for the watchdog to find it, where there is a timeout.
			case 5 ->
				() -> LockSupport.parkNanos((this.scenario.settings().timeout() != null) ? own.nextInt(2_000_000) : 0);
			case 3 -> () -> {
				throw new Faults.Fault();
			};
			case 4 -> () -> Thread.currentThread().interrupt();
			case 10 -> () -> await(offer(task(own, depth + 1), true));
			case 11 -> () -> offer(task(own, depth + 1), own.nextBoolean());
			default -> Thread::onSpinWait;
		};
		return random.nextBoolean() ? new Witness(this.books, depth > 0, body)
				: new Witness.Ranked(this.books, depth > 0, body, random.nextInt(3) - 1);
	}

	private static void await(Future<?> child) {
		try {
			if (child != null) {
				child.get();
			}
		}
		catch (InterruptedException | ExecutionException | CancellationException ex) {
			// The child's own witness accounts for it.
		}
	}

	private Future<?> offer(Witness task, boolean withFuture) {
		try {
			if (withFuture) {
				CompletableFuture<?> future = (CompletableFuture<?>) this.executor.submit(task);
				task.future = future;
				future.whenComplete((value, failure) -> this.faults.callback());
			}
			else {
				this.executor.execute(task);
			}
		}
		catch (RejectedExecutionException ex) {
			task.rejected = true;
		}
		catch (Faults.Fault | StackOverflowError ex) {
			if (task.runs.get() == 0) {
				// The decorator threw, so the task never reached the queue.
				return null;
			}
		}
		task.submitter = null;
		task.acceptedAt = this.books.tick();
		this.books.add(task);
		return task.future;
	}

}
