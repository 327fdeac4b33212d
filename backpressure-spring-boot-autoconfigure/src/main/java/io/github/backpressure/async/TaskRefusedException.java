package io.github.backpressure.async;

import io.github.backpressure.Refusal;
import io.github.backpressure.RefusalReason;

import org.springframework.core.task.TaskRejectedException;

/** Thrown when an executor refuses a task, and ends the future of one it discards. */
public final class TaskRefusedException extends TaskRejectedException implements Refusal {

	private static final long serialVersionUID = 1L;

	private final String queueName;

	private final RefusalReason reason;

	public TaskRefusedException(String queueName, RefusalReason reason, String message) {
		super(message);
		this.queueName = queueName;
		this.reason = reason;
	}

	@Override
	public String getQueueName() {
		return this.queueName;
	}

	@Override
	public RefusalReason getReason() {
		return this.reason;
	}

}
