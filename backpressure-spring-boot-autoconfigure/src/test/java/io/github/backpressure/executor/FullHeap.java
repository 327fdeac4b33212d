package io.github.backpressure.executor;

import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueType;

/**
 * A program for a small heap. One task fills it to the last byte and keeps it full for a
 * while, as other tasks are submitted, run and expire. It fails unless all then adds up.
 */
final class FullHeap {

	private static final int PLACES = 4;

	private static final int ROUNDS = 2;

	/** Made ahead, so that noting a future takes no memory. */
	private final Future<?>[] futures = new Future<?>[2000];

	private final Callable<byte[]> small = () -> {
		LockSupport.parkNanos(1_000_000);
		return null;
	};

	private final BackpressureExecutor executor;

	private Object[] ballast;

	private volatile boolean filling;

	private FullHeap(QueueType type, QueueOrder order) {
		QueueSettings.Builder settings = (type == QueueType.ELASTIC) ? QueueSettings.elastic()
				: QueueSettings.resourceConstraining().minConcurrency(PLACES).noThreshold("heap");
		this.executor = BackpressureExecutor.builder("full")
			.settings(settings.maxConcurrency(PLACES).order(order).build())
			.build();
	}

	public static void main(String[] args) {
		try {
			new FullHeap(QueueType.valueOf(args[0]), QueueOrder.valueOf(args[1])).run();
			System.exit(0);
		}
		catch (Throwable ex) {
			ex.printStackTrace();
			System.exit(1);
		}
	}

	private void run() throws Exception {
		// A class whose initializer meets a full heap is broken for good, in any program.
		round(this.small);
		for (int round = 0; round < ROUNDS; round++) {
			check(round(this::fill) instanceof OutOfMemoryError, "The task's error did not reach its future");
		}
		this.executor.queue().reconfigure((settings) -> settings.deadline(null));
		CountDownLatch together = new CountDownLatch(PLACES);
		Callable<Boolean> meet = () -> {
			together.countDown();
			return together.await(20, TimeUnit.SECONDS);
		};
		for (Future<Boolean> met : this.executor.invokeAll(Collections.nCopies(PLACES, meet), 25, TimeUnit.SECONDS)) {
			check(!met.isCancelled() && met.get(), "A place or a permit was lost");
		}
		this.executor.shutdown();
		check(this.executor.awaitTermination(20, TimeUnit.SECONDS), "A slot was lost");
		QueueSnapshot snapshot = this.executor.queue().snapshot();
		check(snapshot.outcomes().values().stream().mapToLong(Long::longValue).sum() == snapshot.submitted(),
				"The counts do not add up");
	}

	private Throwable round(Callable<?> culprit) throws Exception {
		this.executor.queue().reconfigure((settings) -> settings.deadline(null));
		CountDownLatch started = new CountDownLatch(1);
		Semaphore go = new Semaphore(0);
		Future<?> culprits = this.executor.submit(() -> {
			started.countDown();
			go.acquire();
			try {
				return culprit.call();
			}
			finally {
				this.ballast = null;
				this.filling = false;
			}
		});
		started.await();
		this.executor.queue().reconfigure((settings) -> settings.deadline(Duration.ofMillis(200)));
		this.filling = true;
		for (int i = 0; i < this.futures.length; i++) {
			if (i == this.futures.length / 2) {
				go.release();
			}
			submit(i);
		}
		while (this.filling) {
			LockSupport.parkNanos(1_000_000);
		}
		for (Future<?> future : this.futures) {
			if (future != null) {
				failureOf(future);
			}
		}
		return failureOf(culprits);
	}

	private void submit(int index) {
		try {
			this.futures[index] = this.executor.submit(this.small);
		}
		catch (OutOfMemoryError ex) {
			this.futures[index] = null;
		}
		if (this.filling && index > this.futures.length / 2) {
			LockSupport.parkNanos(200_000);
		}
	}

	private Object fill() {
		long start = System.nanoTime();
		for (int size = 1 << 16;; size = Math.max(1, size / 8)) {
			try {
				while (true) {
					Object[] more = new Object[size];
					more[0] = this.ballast;
					this.ballast = more;
				}
			}
			catch (OutOfMemoryError ex) {
				if (size == 1 && System.nanoTime() - start > 600_000_000) {
					throw ex;
				}
			}
		}
	}

	private Throwable failureOf(Future<?> future) throws InterruptedException {
		try {
			future.get(20, TimeUnit.SECONDS);
			return null;
		}
		catch (ExecutionException ex) {
			return ex.getCause();
		}
		catch (TimeoutException ex) {
			throw new AssertionError("A future never ended: " + this.executor.queue().snapshot(), ex);
		}
	}

	private void check(boolean condition, String otherwise) {
		if (!condition) {
			throw new AssertionError(otherwise + ": " + this.executor.queue().snapshot());
		}
	}

}
