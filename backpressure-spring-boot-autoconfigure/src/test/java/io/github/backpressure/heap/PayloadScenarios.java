package io.github.backpressure.heap;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.Overflow;
import io.github.backpressure.RefusalReason;

import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

/** When an executor refuses work for want of heap, and when it must not. */
final class PayloadScenarios {

	private static final int KB = 1024;

	private PayloadScenarios() {
	}

	public static void main(String[] names) {
		SmallJvm.exitOnFailure();
		for (String name : names) {
			Turnstile queue = new Turnstile("predictive", 2);
			switch (name) {
				case "garbage" -> garbage(queue);
				case "standing" -> standingBacklog(queue);
				case "running" -> heldByARunningTask(queue);
				case "other" -> otherData(queue);
				case "growing" -> growingPayloads(queue);
				case "blocking" -> blocking(queue);
				default -> payloads(queue, Integer.parseInt(name) * KB);
			}
			queue.close();
		}
	}

	private static void payloads(Turnstile queue, int bytes) {
		for (int round = 0; round < 2; round++) {
			flood(queue, bytes);
			int depth = queue.snapshot().queued() + queue.snapshot().running();
			// A collector may round a large array up to twice its size.
			assertThat((double) depth * bytes / Ballast.machine.maxHeap()).as("the payloads' part of the heap")
				.isGreaterThan(0.25);
			for (int i = 0; i < 20; i++) {
				queue.letThrough(1);
				flood(queue, bytes);
			}
			queue.drain();
		}
	}

	private static void blocking(Turnstile queue) {
		int bytes = 8192 * KB;
		queue.executor.queue()
			.reconfigure((settings) -> settings.overflow(Overflow.BLOCK).blockTimeout(Duration.ofMillis(50)));
		flood(queue, bytes);
		assertThat(queue.snapshot().blockedTime()).isGreaterThanOrEqualTo(Duration.ofMillis(50));
		queue.executor.queue().reconfigure((settings) -> settings.blockTimeout(Duration.ofMinutes(1)));
		// Twice the heap, which leaves only while the producer waits.
		CompletableFuture<Void> producer = CompletableFuture.runAsync(() -> {
			for (int i = 0; i < 64; i++) {
				queue.submit(bytes);
			}
		});
		while (!producer.isDone()) {
			if (queue.snapshot().blockedNow() > 0 && queue.snapshot().queued() > 0) {
				queue.letThrough(1);
			}
			LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
		}
		assertThat(producer).isCompleted();
	}

	private static void growingPayloads(Turnstile queue) {
		for (int i = 0; i < 0.5 * Ballast.machine.maxHeap() / (10 * KB); i++) {
			queue.submit(10 * KB);
		}
		Ballast.churn(2, () -> queue.submit(0));
		flood(queue, 200 * KB);
		queue.drain();
		// A few large payloads have filled the heap; many small ones do not.
		flood(queue, 2000 * KB);
		queue.drain();
		for (int i = 0; i < 1000; i++) {
			queue.submit(0);
		}
	}

	private static void flood(Turnstile queue, int bytes) {
		assertThat(reasonOf(() -> {
			while (true) {
				queue.submit(bytes);
			}
		})).isEqualTo(RefusalReason.HEAP_FULL);
	}

	private static void garbage(Turnstile queue) {
		Ballast live = new Ballast().fillTo(0.2);
		Ballast.churn(4, () -> queue.submit(KB));
		Ballast promoted = new Ballast().fillTo(0.9);
		promoted.free();
		Ballast.churn(1, () -> queue.submit(KB));
		live.free();
	}

	private static void standingBacklog(Turnstile queue) {
		Ballast cache = new Ballast().fillTo(0.7);
		for (int i = 0; i < 1000; i++) {
			queue.submit(100);
		}
		for (int i = 0; i < 200; i++) {
			new Ballast().add(0.005);
			queue.letThrough(1);
			queue.submit(100);
		}
		cache.free();
	}

	private static void heldByARunningTask(Turnstile queue) {
		Ballast.machine.collectGarbage();
		CompletableFuture<Void> filled = new CompletableFuture<>();
		queue.submit(() -> {
			Ballast data = new Ballast().fillTo(0.88);
			filled.complete(null);
			return data;
		});
		for (int i = 0; i < 10; i++) {
			queue.submit(0);
		}
		filled.join();
		for (int i = 0; i < 1000; i++) {
			queue.submit(100);
		}
	}

	private static void otherData(Turnstile queue) {
		Ballast other = new Ballast().fillTo(0.9);
		for (int i = 0; i < 1000; i++) {
			queue.submit(100);
		}
		queue.drain();
		other.free();
	}

}
