package io.github.backpressure.internal.engine;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.RefusedException;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.support.OutOfMemory;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.internal.engine.ModelChecker.require;

/** Whoever races for an entry, it ends once and gives its slot back once. */
class EntryChecks {

	@Test
	void theFirstTerminalTransitionWins() {
		ModelChecker.exploring(8, 30)
			.threads(3)
			.actorsPerThread(1)
			.actorsBefore(0)
			.actorsAfter(0)
			.verifier(EpsilonVerifier.class)
			.check(Race.class);
	}

	public static class Race {

		private final Ledger ledger = new Ledger(QueueOrder.FIFO, () -> {
		});

		private final OutOfMemory outOfMemory = new OutOfMemory();

		private final Entry.Host host = new Entry.Host() {

			@Override
			public void onFailed(Entry<?> entry, Throwable failure) {
			}

			@Override
			public void stop(Entry<?> entry, Discard discard) {
				if (entry.interrupt(discard)) {
					entry.announceDiscard();
				}
			}

			@Override
			public void onWithdrawn(Entry<?> entry, Outcome outcome) {
				Race.this.ledger.release(outcome);
			}

			@Override
			public RejectedExecutionException exceptionFor(RefusalReason reason) {
				return new RefusedException("race", reason, "discarded");
			}

			@Override
			public TimeoutException timeoutOf(Entry<?> entry) {
				return new TimeoutException();
			}

			@Override
			public OutOfMemory outOfMemory() {
				return Race.this.outOfMemory;
			}

		};

		private final AtomicInteger runs = new AtomicInteger();

		private final AtomicInteger ends = new AtomicInteger();

		private volatile Outcome announced;

		private volatile String fault;

		private final Entry<String> entry = new Entry<>(this.host, new TaskProfile("kind", 0, null)) {

			@Override
			protected String call() {
				Race.this.runs.incrementAndGet();
				expect(Race.this.ledger.slotsFreed() == 0, "it ran without its slot");
				return "result";
			}

			@Override
			protected Runnable handBack() {
				return this::call;
			}

			@Override
			protected void end(Outcome outcome, String value, Throwable failure) {
				Race.this.ends.incrementAndGet();
				Race.this.announced = outcome;
				expect(outcome != Outcome.COMPLETED || Race.this.ledger.slotsFreed() == 1,
						"it was done before its slot was free");
				super.end(outcome, value, failure);
			}

		};

		@Operation
		public void run() {
			if (this.entry.start()) {
				this.entry.run((left, outcome) -> this.ledger.release(outcome));
				// An abort or a timeout interrupts.
				Thread.interrupted();
			}
		}

		@Operation
		public void cancel() {
			this.entry.cancel(false);
			expect(this.entry.isDone(), "it was not done when cancel returned");
		}

		@Operation
		public void expire() {
			if (this.entry.claim(Discard.EXPIRED)) {
				this.ledger.release(Outcome.EXPIRED);
				this.entry.announce("expired", null);
			}
		}

		@Operation
		public void abort() {
			if (this.entry.interrupt(Discard.ABORTED)) {
				this.entry.announce("aborted", null);
			}
		}

		@Operation
		public void timeOut() {
			if (this.entry.interrupt(Discard.TIMED_OUT)) {
				this.entry.announce("timed out", null);
			}
		}

		private void expect(boolean condition, String otherwise) {
			if (!condition) {
				this.fault = otherwise;
			}
		}

		@Validate
		public void endedOnceOrStillWaits() {
			int ended = this.entry.isWaiting() ? 0 : 1;
			require(this.fault == null, this.fault);
			require(this.runs.get() <= ended, "it ran twice");
			require(this.ends.get() == ended, "it did not end once");
			require(this.ledger.slotsFreed() == ended, "its slot did not come back once");
			require(ended == 0 || this.ledger.get(this.announced) == 1, "the count and the future disagree");
		}

	}

}
