package io.github.backpressure.bench.harness;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

import io.temporal.worker.tuning.ActivitySlotInfo;
import io.temporal.worker.tuning.ResourceBasedController;
import io.temporal.worker.tuning.ResourceBasedControllerOptions;
import io.temporal.worker.tuning.ResourceBasedSlotOptions;
import io.temporal.worker.tuning.ResourceBasedSlotSupplier;
import io.temporal.worker.tuning.SlotPermit;
import io.temporal.worker.tuning.SlotReserveContext;

/**
 * Starts each task on a slot of Temporal's resource-based supplier, as its worker does.
 */
final class TemporalExecutor implements Executor, SlotReserveContext<ActivitySlotInfo> {

	/** The supplier has no default targets. These leave some headroom. */
	private static final double TARGET_MEMORY = 0.8;

	private static final double TARGET_CPU = 0.9;

	/** The default number of a worker's activity pollers. */
	private static final int POLLERS = 5;

	private final ResourceBasedSlotSupplier<ActivitySlotInfo> supplier;

	private final BlockingQueue<Runnable> queue;

	private final boolean sheds;

	private final Executor threads = Executors.newCachedThreadPool();

	private final AtomicInteger issued = new AtomicInteger();

	TemporalExecutor(Duration rampThrottle, int queueSize, boolean sheds) {
		this.supplier = ResourceBasedSlotSupplier.createForActivity(
				ResourceBasedController.newSystemInfoController(
						ResourceBasedControllerOptions.newBuilder(TARGET_MEMORY, TARGET_CPU).build()),
				ResourceBasedSlotOptions.newBuilder().setRampThrottle(rampThrottle).build());
		this.queue = new LinkedBlockingQueue<>(sheds ? 1 : queueSize);
		this.sheds = sheds;
		for (int i = 0; i < POLLERS && !sheds; i++) {
			this.threads.execute(this::poll);
		}
	}

	@Override
	public void execute(Runnable task) {
		if (this.sheds) {
			if (this.supplier.tryReserveSlot(this).isEmpty()) {
				throw new RejectedExecutionException();
			}
			this.issued.incrementAndGet();
			start(task);
		}
		else if (!this.queue.offer(task)) {
			throw new RejectedExecutionException();
		}
	}

	private void poll() {
		try {
			while (true) {
				// Taking first keeps idle pollers from saving up slots for a burst.
				Runnable task = this.queue.take();
				this.supplier.reserveSlot(this).get();
				this.issued.incrementAndGet();
				start(task);
			}
		}
		catch (Exception ex) {
			throw new IllegalStateException("Temporal's supplier gave no slot", ex);
		}
	}

	/** The supplier learns of a slot's release only from the number issued. */
	private void start(Runnable task) {
		this.threads.execute(() -> {
			try {
				task.run();
			}
			finally {
				this.issued.decrementAndGet();
			}
		});
	}

	@Override
	public int getNumIssuedSlots() {
		return this.issued.get();
	}

	@Override
	public Map<SlotPermit, ActivitySlotInfo> getUsedSlots() {
		return Map.of();
	}

	@Override
	public String getTaskQueue() {
		return BenchApplication.EXECUTOR;
	}

	@Override
	public String getWorkerIdentity() {
		return BenchApplication.EXECUTOR;
	}

	@Override
	public String getWorkerBuildId() {
		return "";
	}

}
