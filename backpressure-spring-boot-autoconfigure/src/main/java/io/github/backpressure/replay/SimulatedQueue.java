package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Consumer;

import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.TrackedTask;
import org.jspecify.annotations.Nullable;

/**
 * An unbounded backlog in front of a real gate, which it asks when an executor would: at
 * a submission to an empty queue, after a start or an end, and on the gate's own timer.
 * Without a gate it is a fixed pool.
 */
final class SimulatedQueue {

	private final SimulatedMachine machine;

	private final @Nullable Gate gate;

	private final int maxConcurrency;

	private final PriorityQueue<Waiting> backlog;

	private final List<Run> running = new ArrayList<>();

	private Consumer<Run> onEnd = (run) -> {
	};

	private long submitted;

	private long judgeAt = Long.MAX_VALUE;

	SimulatedQueue(SimulatedMachine machine, QueueSettings settings, @Nullable Gate gate) {
		this.machine = machine;
		this.gate = gate;
		this.maxConcurrency = settings.maxConcurrency();
		boolean prioritized = settings.order() == QueueOrder.PRIORITY;
		this.backlog = new PriorityQueue<>(Comparator
			.<Waiting>comparingLong((next) -> prioritized ? -(long) next.run().job.profile().priority() : 0)
			.thenComparingLong(Waiting::sequence));
	}

	void submit(Job job) {
		if (this.backlog.isEmpty()) {
			this.judgeAt = this.machine.nanoTime();
		}
		this.backlog.add(new Waiting(new Run(job, this.machine.nanoTime()), this.submitted++));
	}

	/** Sets what hears of each job that has ended. */
	void onEnd(Consumer<Run> onEnd) {
		this.onEnd = onEnd;
	}

	int queued() {
		return this.backlog.size();
	}

	int running() {
		return this.running.size();
	}

	Gate gate() {
		return Objects.requireNonNull(this.gate, "A fixed pool has no gate");
	}

	long judgeAt() {
		return this.judgeAt;
	}

	/** Ends the jobs that are done, and starts what may start. */
	void turn() {
		long now = this.machine.nanoTime();
		// Oldest first: of jobs that start together, the first reaches a dependency
		// first.
		for (int i = 0; i < this.running.size(); i++) {
			if (!this.machine.step(this.running.get(i))) {
				end(this.running.remove(i--));
				this.judgeAt = now;
			}
		}
		while (this.judgeAt <= now) {
			this.judgeAt = startHead(now);
		}
	}

	/** Returns when to try again. */
	private long startHead(long now) {
		Waiting head = this.backlog.peek();
		if (head == null && this.gate != null) {
			this.gate.clearHold();
		}
		if (head == null || this.running.size() >= this.maxConcurrency) {
			return Long.MAX_VALUE;
		}
		Run run = head.run();
		TrackedTask permit = (this.gate != null) ? this.gate.tryAcquire(run.job.profile()) : null;
		if (this.gate != null && permit == null) {
			return now + this.gate.recheckNanos();
		}
		this.backlog.remove();
		this.running.add(run);
		this.machine.attach(run);
		run.permit = permit;
		run.startedAt = now;
		if (this.gate != null && permit != null) {
			this.gate.start(permit, now - run.submittedAt);
		}
		this.machine.step(run);
		return now;
	}

	private void end(Run run) {
		run.endedAt = this.machine.nanoTime();
		if (this.gate != null && run.permit != null) {
			this.gate.finish(run.permit);
		}
		this.machine.detach(run);
		this.onEnd.accept(run);
	}

	private record Waiting(Run run, long sequence) {
	}

}
