package io.github.backpressure.heap;

import io.github.backpressure.Hold;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** Takes a gate through garbage, a heap that is really full, and its relief. */
final class GateScenarios {

	private static final int CONCURRENCY = 4;

	private GateScenarios() {
	}

	public static void main(String[] args) {
		SmallJvm.exitOnFailure();
		Ballast live = new Ballast().fillTo(0.2);
		Turnstile queue = new Turnstile(args[0], CONCURRENCY);
		staysOpenAmidGarbage(queue);
		// The predictive strategy holds only tasks that it expects to need heap.
		submit(queue, 3);
		queue.letThrough(3);
		live.fillTo(0.9);
		eventually(() -> assertThat(queue.snapshot().admission().measured().get("heap")).isGreaterThan(0.82));
		submit(queue, 10);
		awaitHeldByHeap(queue);
		queue.letThrough(10);
		submit(queue, 10);
		live.free();
		// Nothing here allocates enough for a collection, or asks for one.
		queue.awaitRunning(CONCURRENCY);
		queue.close();
	}

	private static void staysOpenAmidGarbage(Turnstile queue) {
		// Until their kind is known, tasks are held by the guess at their needs.
		for (int i = 0; i < 20; i++) {
			queue.submit(0);
			queue.letThrough(1);
		}
		for (int i = 0; i < 2 * CONCURRENCY; i++) {
			queue.submit(0);
		}
		queue.awaitRunning(CONCURRENCY);
		Ballast.churn(4, () -> {
			queue.submit(0);
			queue.letThrough(1);
			assertThat(heldBy(queue)).as("what holds %s", queue.snapshot()).isNotEqualTo("heap");
		});
		queue.awaitRunning(CONCURRENCY);
		queue.drain();
	}

	private static void submit(Turnstile queue, int tasks) {
		for (int i = 0; i < tasks; i++) {
			queue.submit(() -> new Ballast().add(0.02));
		}
	}

	private static void awaitHeldByHeap(Turnstile queue) {
		eventually(() -> assertThat(heldBy(queue)).isEqualTo("heap"));
		assertThat(queue.snapshot().running()).isLessThan(CONCURRENCY);
	}

	private static String heldBy(Turnstile queue) {
		Hold hold = queue.snapshot().heldBy();
		return (hold != null) ? hold.resource() : "nothing";
	}

}
