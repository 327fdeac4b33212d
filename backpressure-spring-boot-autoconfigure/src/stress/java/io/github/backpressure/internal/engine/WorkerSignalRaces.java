package io.github.backpressure.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/**
 * The races of the wake-up protocol, for jcstress. Each leaves work and a free permit, so
 * exactly one worker must have been woken: none is a lost wake-up.
 */
public final class WorkerSignalRaces {

	private WorkerSignalRaces() {
	}

	@JCStressTest
	@State
	@Outcome(id = "1", expect = Expect.ACCEPTABLE)
	public static class WorkArrivesAsTheSearcherStepsDown {

		private final Pool pool = new Pool().withSearcher();

		@Actor
		public void producer() {
			this.pool.addWork();
		}

		@Actor
		public void searcher() {
			this.pool.stepDown();
		}

		@Arbiter
		public void woken(I_Result result) {
			result.r1 = this.pool.woken.get();
		}

	}

	@JCStressTest
	@State
	@Outcome(id = "1", expect = Expect.ACCEPTABLE)
	public static class WorkArrivesAsTheOnlyPermitIsReleased {

		private final Pool pool = new Pool();

		public WorkArrivesAsTheOnlyPermitIsReleased() {
			this.pool.signal.tryAcquirePermit();
		}

		@Actor
		public void producer() {
			this.pool.addWork();
		}

		@Actor
		public void worker() {
			this.pool.signal.releasePermit();
			this.pool.signal.signalIfWork();
		}

		@Arbiter
		public void woken(I_Result result) {
			result.r1 = this.pool.woken.get();
		}

	}

	@JCStressTest
	@State
	@Outcome(id = "1", expect = Expect.ACCEPTABLE)
	public static class APermitIsAddedAsTheSearcherTakesTheLast {

		private final Pool pool = new Pool().withSearcher();

		public APermitIsAddedAsTheSearcherTakesTheLast() {
			this.pool.addWork();
		}

		@Actor
		public void operator() {
			this.pool.signal.setLimit(2);
			this.pool.signal.signalIfWork();
		}

		@Actor
		public void searcher() {
			this.pool.signal.tryAcquirePermit();
			this.pool.stepDown();
		}

		@Arbiter
		public void woken(I_Result result) {
			result.r1 = this.pool.woken.get();
		}

	}

	/**
	 * A signal over one permit, with a flag for a backlog and a count for the workers.
	 */
	static final class Pool implements WorkerSignal.Searcher {

		final WorkerSignal signal = new WorkerSignal(1, () -> this.work, this::wakeSearcher);

		final AtomicInteger woken = new AtomicInteger();

		private volatile boolean work;

		Pool withSearcher() {
			this.signal.volunteer(this);
			return this;
		}

		void addWork() {
			this.work = true;
			this.signal.signal();
		}

		void stepDown() {
			this.signal.stepDown(this);
			this.signal.signalIfWork();
		}

		private boolean wakeSearcher() {
			this.woken.incrementAndGet();
			this.signal.appoint(this);
			return true;
		}

		@Override
		public int polls() {
			return 0;
		}

		@Override
		public long maxNanosPerPoll() {
			return Long.MAX_VALUE;
		}

	}

}
