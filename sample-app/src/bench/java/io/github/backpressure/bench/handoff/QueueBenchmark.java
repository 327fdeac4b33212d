package io.github.backpressure.bench.handoff;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.queue.ResourceConstrainingQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Empty tasks through the default resource-constraining queue, and its bare delegate. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class QueueBenchmark {

	@Param({ "ours", "linked" })
	public String subject;

	/** With none, the producer takes its own tasks. */
	@Param("1")
	public int consumers;

	private BlockingQueue<Runnable> queue;

	@Setup
	public void start() {
		this.queue = this.subject.equals("ours") ? ResourceConstrainingQueue.create() : new LinkedBlockingQueue<>();
		for (int i = 0; i < this.consumers; i++) {
			Thread consumer = new Thread(this::consume);
			consumer.setDaemon(true);
			consumer.start();
		}
	}

	private void consume() {
		try {
			while (true) {
				this.queue.take().run();
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	@Benchmark
	public void transfer(Burst burst) throws InterruptedException {
		for (Runnable task : burst.tasks) {
			this.queue.put(task);
		}
		for (int i = 0; this.consumers == 0 && i < burst.burst; i++) {
			this.queue.take().run();
		}
		burst.await();
	}

}
