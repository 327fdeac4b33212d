package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Permit;

/**
 * An unbounded backlog in front of a real gate, which it asks when an executor would: at
 * a submission to an empty queue, after a start or an end, and on the gate's own timer.
 */
final class SimulatedQueue {

	final Gate gate;

	private final SimulatedMachine machine;

	private final int maxConcurrency;

	private final PriorityQueue<Waiting> backlog;

	private final List<SimulatedTask> running = new ArrayList<>();

	private Consumer<SimulatedTask> onEnd = (task) -> {
	};

	private long submitted;

	private long judgeAt = Long.MAX_VALUE;

	SimulatedQueue(SimulatedMachine machine, QueueSettings settings, Gate gate) {
		this.machine = machine;
		this.gate = gate;
		this.maxConcurrency = settings.maxConcurrency();
		boolean prioritized = settings.order() == QueueOrder.PRIORITY;
		this.backlog = new PriorityQueue<>(
				Comparator.<Waiting>comparingLong((next) -> prioritized ? -(long) next.job().profile().priority() : 0)
					.thenComparingLong(Waiting::sequence));
	}

	void submit(Job job) {
		if (this.backlog.isEmpty()) {
			this.judgeAt = this.machine.nanoTime();
		}
		this.backlog.add(new Waiting(job, this.machine.nanoTime(), this.submitted++));
	}

	/** Sets what hears of each job that has ended. */
	void onEnd(Consumer<SimulatedTask> onEnd) {
		this.onEnd = onEnd;
	}

	int queued() {
		return this.backlog.size();
	}

	int running() {
		return this.running.size();
	}

	long judgeAt() {
		return this.judgeAt;
	}

	/** Ends the jobs that are done, and starts what may start. */
	void dispatch() {
		long now = this.machine.nanoTime();
		// Oldest first, so that jobs reach a dependency in the order of their starts.
		for (int i = 0; i < this.running.size(); i++) {
			if (!step(this.running.get(i))) {
				end(this.running.remove(i--));
				this.judgeAt = now;
			}
		}
		for (SimulatedTask task : this.running) {
			if (task.paused && !task.permit.isPaused()) {
				task.nanosLeft = 0;
			}
		}
		while (this.judgeAt <= now) {
			this.judgeAt = startHead(now);
		}
	}

	/** Moves a task on to its next step if one has ended; false if it has none left. */
	private boolean step(SimulatedTask task) {
		while (task.nanosLeft < 0.5) {
			Permit permit = task.permit;
			if (task.checkpointDue) {
				task.checkpointDue = false;
				permit.arrive(true);
			}
			long pollNanos = (task.paused || permit.isPaused()) ? permit.poll() : 0;
			task.paused = permit.isPaused();
			if (task.paused) {
				this.machine.begin(task, new Job.Wait(pollNanos));
				return true;
			}
			if (task.nextStep == task.job.steps().size()) {
				return false;
			}
			Job.Step step = task.job.steps().get(task.nextStep++);
			boolean guarded = step instanceof Job.Wait wait && wait.guarded();
			task.checkpointDue = guarded || step instanceof Job.Pass;
			if (guarded) {
				permit.beginWait(Wait.REPLY);
			}
			if (!(step instanceof Job.Pass)) {
				this.machine.begin(task, step);
			}
		}
		return true;
	}

	/** Returns when to try again. */
	private long startHead(long now) {
		Waiting head = this.backlog.peek();
		if (head == null) {
			this.gate.clearHold();
		}
		if (head == null || this.running.size() >= this.maxConcurrency) {
			return Long.MAX_VALUE;
		}
		Permit permit = this.gate.tryAcquire(head.job().profile());
		if (permit == null) {
			return now + this.gate.recheckNanos();
		}
		SimulatedTask task = new SimulatedTask(head.job(), permit, this.machine.currentThread(), head.submittedAt(),
				now);
		this.backlog.remove();
		this.running.add(task);
		this.machine.attach(task);
		this.gate.start(permit, now - task.submittedAt, 0);
		step(task);
		return now;
	}

	private void end(SimulatedTask task) {
		task.endedAt = this.machine.nanoTime();
		this.gate.finish(task.permit, true);
		this.machine.detach(task);
		this.onEnd.accept(task);
	}

	private record Waiting(Job job, long submittedAt, long sequence) {
	}

}
