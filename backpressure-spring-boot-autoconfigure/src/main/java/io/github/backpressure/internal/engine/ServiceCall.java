package io.github.backpressure.internal.engine;

import java.net.URI;
import java.time.Duration;
import java.util.Locale;

import org.jspecify.annotations.Nullable;

/** A call that a running task makes to a service, whose {@code Retry-After} it obeys. */
public final class ServiceCall {

	private final TaskRunner runner;

	private final String kind;

	private final RetryAfter.Scope scope;

	private ServiceCall(TaskRunner runner, String kind, RetryAfter.Scope scope) {
		this.runner = runner;
		this.kind = kind;
		this.scope = scope;
	}

	/**
	 * Returns null unless the calling thread runs a task whose queue obeys the header.
	 */
	public static @Nullable ServiceCall to(URI uri) {
		return to(String.valueOf(uri.getRawAuthority()));
	}

	/** The same for a host, with its port if the address has one. */
	public static @Nullable ServiceCall to(String authority) {
		TaskRunner runner = TaskRunner.current();
		Entry<?> entry = (runner != null) ? runner.entry() : null;
		if (runner == null || entry == null || !runner.retryAfter.isObeyed()) {
			return null;
		}
		String key = entry.profile.key();
		String name = (key != null) ? key : authority.toLowerCase(Locale.ROOT);
		return new ServiceCall(runner, entry.profile.kind(), new RetryAfter.Scope(name, key != null));
	}

	/** Returns whether the call has to wait. */
	public boolean isHeld() {
		return this.runner.retryAfter.nanosLeft(this.scope) > 0;
	}

	/** Has the task's own thread wait until the call may go out. */
	public void await() throws InterruptedException {
		this.runner.beginUntimedWait();
		try {
			this.runner.retryAfter.await(this.scope, this.kind);
		}
		finally {
			this.runner.endUntimedWait();
		}
	}

	/** Holds back further calls for the task's key, or else to the host. */
	public void retryAfter(Duration wait) {
		this.runner.retryAfter.begin(this.scope, wait);
	}

}
