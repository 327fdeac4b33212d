package io.github.backpressure;

import java.util.concurrent.RejectedExecutionException;

/** The refusal of a queue that is used without Spring. */
public final class RefusedException extends RejectedExecutionException implements Refusal {

	private static final long serialVersionUID = 1L;

	private final String queueName;

	private final RefusalReason reason;

	public RefusedException(String queueName, RefusalReason reason, String message) {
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
