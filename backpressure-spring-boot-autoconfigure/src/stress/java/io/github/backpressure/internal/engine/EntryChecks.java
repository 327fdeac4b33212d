package io.github.backpressure.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusedException;
import io.github.backpressure.constraint.TaskProfile;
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

		private static final QueueSettings SETTINGS = QueueSettings.elastic().build();

		private final Dispatcher queue = new Dispatcher("race", SETTINGS, null, (worker) -> null, RefusedException::new,
				() -> 0, null);

		private final AtomicInteger runs = new AtomicInteger();

		private final AtomicInteger ends = new AtomicInteger();

		private volatile Outcome announced;

		private volatile String fault;

		private final Entry<String> entry = new Entry<>(this.queue, new TaskProfile("kind", 0, null)) {

			@Override
			protected String call() {
				Race.this.runs.incrementAndGet();
				expect(Race.this.queue.capacity.used() == 1, "it ran without its slot");
				return "result";
			}

			@Override
			protected Runnable unstartedTask() {
				return this::call;
			}

			@Override
			protected void end(Outcome outcome, String value, Throwable failure) {
				Race.this.ends.incrementAndGet();
				Race.this.announced = outcome;
				expect(outcome != Outcome.COMPLETED || Race.this.queue.capacity.used() == 0,
						"it was done before its slot was free");
				super.end(outcome, value, failure);
			}

		};

		public Race() {
			this.queue.capacity.tryTake(false);
		}

		@Operation
		public void run() {
			if (this.entry.start()) {
				this.entry.run((left, outcome) -> this.queue.release(outcome));
			}
		}

		@Operation
		public void cancel() {
			this.entry.cancel(false);
			expect(this.entry.isDone(), "it was not done when cancel returned");
		}

		@Operation
		public void expire() {
			if (this.entry.claim(Outcome.EXPIRED)) {
				this.queue.release(Outcome.EXPIRED);
				this.entry.announce(Outcome.EXPIRED, "expired", null);
			}
		}

		@Operation
		public void abort() {
			if (this.entry.overrule(Outcome.ABORTED, false)) {
				this.entry.announce(Outcome.ABORTED, "aborted", null);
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
			require(this.queue.ledger.slotsFreed() == ended, "its slot did not come back once");
			require(ended == 0 || this.queue.ledger.get(this.announced) == 1, "the count and the future disagree");
		}

	}

}
