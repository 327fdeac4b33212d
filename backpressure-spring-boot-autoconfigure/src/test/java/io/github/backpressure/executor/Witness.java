package io.github.backpressure.executor;

import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.constraint.Keyed;
import io.github.backpressure.constraint.Prioritized;

/** A task of a {@link Storm}, which notes what happens to it. */
class Witness implements Runnable {

	final AtomicInteger runs = new AtomicInteger();

	private final Books books;

	private final Runnable body;

	/** Whether a task submitted this one, which may then run in that task's place. */
	private final boolean child;

	/** Set while the submission lasts, to tell a run by the caller. */
	volatile Thread submitter = Thread.currentThread();

	/** Null for a task given to {@code execute}. */
	volatile Future<?> future;

	volatile boolean rejected;

	volatile boolean handedBack;

	/** Whether a worker began it with its interrupt already set. */
	volatile boolean beganInterrupted;

	/** By the books' clock; the task certainly held a slot between the two. */
	volatile long acceptedAt;

	volatile long endedAt;

	Witness(Books books, boolean child, Runnable body) {
		this.books = books;
		this.child = child;
		this.body = body;
	}

	@Override
	public void run() {
		this.runs.incrementAndGet();
		this.beganInterrupted = !this.child && !Thread.currentThread().equals(this.submitter)
				&& Thread.currentThread().isInterrupted();
		boolean needsPlace = !this.child && !Thread.currentThread().equals(this.submitter);
		if (needsPlace) {
			this.books.enter();
		}
		try {
			this.body.run();
		}
		finally {
			this.endedAt = this.books.tick();
			if (needsPlace) {
				this.books.leave();
			}
		}
	}

	static final class Ranked extends Witness implements Prioritized, Keyed {

		private final int priority;

		Ranked(Books books, boolean child, Runnable body, int priority) {
			super(books, child, body);
			this.priority = priority;
		}

		@Override
		public int priority() {
			return this.priority;
		}

		@Override
		public String key() {
			return "key" + this.priority;
		}

	}

}
