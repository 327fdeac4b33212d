package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.Permit;
import io.github.backpressure.internal.checkpoint.Wait;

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
			if (!step(this.running.get(i))) {
				end(this.running.remove(i--));
				this.judgeAt = now;
			}
		}
		for (Run run : this.running) {
			if (run.paused && !Objects.requireNonNull(run.permit).isPaused()) {
				run.nanosLeft = 0;
			}
		}
		while (this.judgeAt <= now) {
			this.judgeAt = startHead(now);
		}
	}

	/** Moves a run on to its next step if one has ended; false if it has none left. */
	private boolean step(Run run) {
		while (run.nanosLeft < 0.5) {
			Permit permit = run.permit;
			if (permit != null && run.checkpointDue) {
				run.checkpointDue = false;
				gate().simulateCheckpoint(permit);
			}
			long pollNanos = (permit != null && (run.paused || permit.isPaused())) ? gate().simulatePause(permit) : 0;
			run.paused = permit != null && permit.isPaused();
			if (run.paused) {
				this.machine.begin(run, new Job.Wait(pollNanos));
				return true;
			}
			if (run.nextStep == run.job.steps().size()) {
				return false;
			}
			Job.Step step = run.job.steps().get(run.nextStep++);
			boolean guarded = step instanceof Job.Wait wait && wait.guarded();
			run.checkpointDue = guarded || step instanceof Job.Pass;
			if (guarded && run.checkpoints != null) {
				run.checkpoints.beginWait(Wait.REPLY);
			}
			if (!(step instanceof Job.Pass)) {
				this.machine.begin(run, step);
			}
		}
		return true;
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
		Permit permit = (this.gate != null) ? this.gate.tryAcquire(run.job.profile()) : null;
		if (this.gate != null && permit == null) {
			return now + this.gate.recheckNanos();
		}
		this.backlog.remove();
		this.running.add(run);
		this.machine.attach(run);
		run.permit = permit;
		run.startedAt = now;
		if (this.gate != null && permit != null) {
			run.checkpoints = this.gate.start(permit, now - run.submittedAt, false);
		}
		step(run);
		return now;
	}

	private void end(Run run) {
		run.endedAt = this.machine.nanoTime();
		if (this.gate != null && run.permit != null) {
			this.gate.finish(run.permit, true);
		}
		this.machine.detach(run);
		this.onEnd.accept(run);
	}

	private record Waiting(Run run, long sequence) {
	}

}
