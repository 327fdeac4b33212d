package io.github.backpressure.internal.adapter.http;

import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.support.Daemons;

/**
 * Looks at a task shortly after it pauses or makes another call, and has its response
 * received if it still waits then. That catches one long wait as well as many short ones
 * that add up.
 */
final class PauseWatch {

	/** Longer than most pauses, and a small part of any timeout in use. */
	private static final long DELAY_MILLIS = 50;

	private static final ThreadFactory threads = Daemons.named("backpressure-spool");

	/** The threads of both end when idle, so neither needs closing. */
	private static final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, threads);

	private static final Executor receivers = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS,
			new SynchronousQueue<>(), threads);

	static {
		timer.setKeepAliveTime(1, TimeUnit.SECONDS);
		timer.allowCoreThreadTimeOut(true);
	}

	private final AtomicBoolean due = new AtomicBoolean();

	private final GatedTask task;

	PauseWatch(GatedTask task) {
		this.task = task;
	}

	@SuppressWarnings("FutureReturnValueIgnored") // Without a receiver, the task reads.
	void onPause(Spool spool) {
		if (this.due.compareAndSet(false, true)) {
			timer.schedule(() -> {
				this.due.set(false);
				if (this.task.isPaused() || this.task.awaitsReply()) {
					receivers.execute(spool::receive);
				}
			}, DELAY_MILLIS, TimeUnit.MILLISECONDS);
		}
	}

}
