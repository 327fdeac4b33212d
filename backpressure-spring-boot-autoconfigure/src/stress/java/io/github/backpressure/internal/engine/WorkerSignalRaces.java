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
 * The races of the wake-up protocol, for jcstress. Each leaves work and a free place, so
 * exactly one worker must have been summoned: none is a lost wake-up.
 */
public final class WorkerSignalRaces {

	private WorkerSignalRaces() {
	}

	@JCStressTest
	@State
	@Outcome(id = "1", expect = Expect.ACCEPTABLE)
	public static class WorkArrivesAsTheLookoutStepsDown {

		private final Post post = new Post();

		public WorkArrivesAsTheLookoutStepsDown() {
			this.post.watch.volunteer(this);
		}

		@Actor
		public void producer() {
			this.post.addWork();
		}

		@Actor
		public void lookout() {
			this.post.watch.stepDown(this);
			this.post.callIfWork();
		}

		@Arbiter
		public void summoned(I_Result result) {
			result.r1 = this.post.summoned.get();
		}

	}

	@JCStressTest
	@State
	@Outcome(id = "1", expect = Expect.ACCEPTABLE)
	public static class WorkArrivesAsTheOnlyPlaceIsLeft {

		private final Post post = new Post();

		public WorkArrivesAsTheOnlyPlaceIsLeft() {
			this.post.watch.takePlace();
		}

		@Actor
		public void producer() {
			this.post.addWork();
		}

		@Actor
		public void worker() {
			this.post.watch.leavePlace();
			this.post.callIfWork();
		}

		@Arbiter
		public void summoned(I_Result result) {
			result.r1 = this.post.summoned.get();
		}

	}

	@JCStressTest
	@State
	@Outcome(id = "1", expect = Expect.ACCEPTABLE)
	public static class APlaceIsAddedAsTheLookoutTakesTheLast {

		private final Post post = new Post();

		public APlaceIsAddedAsTheLookoutTakesTheLast() {
			this.post.watch.volunteer(this);
			this.post.addWork();
		}

		@Actor
		public void operator() {
			this.post.watch.setPlaces(2);
			this.post.callIfWork();
		}

		@Actor
		public void lookout() {
			this.post.watch.takePlace();
			this.post.watch.stepDown(this);
			this.post.callIfWork();
		}

		@Arbiter
		public void summoned(I_Result result) {
			result.r1 = this.post.summoned.get();
		}

	}

	/** A watch over one place, with a flag for a backlog and a count for a crew. */
	static final class Post {

		final WorkerSignal watch = new WorkerSignal(1, this::summon);

		final AtomicInteger summoned = new AtomicInteger();

		private volatile boolean work;

		void addWork() {
			this.work = true;
			this.watch.call();
		}

		void callIfWork() {
			if (this.work) {
				this.watch.call();
			}
		}

		private boolean summon() {
			this.summoned.incrementAndGet();
			this.watch.appoint(this);
			return true;
		}

	}

}
