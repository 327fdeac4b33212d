package io.github.backpressure.bench.drawn;

import java.lang.ref.Reference;
import java.util.concurrent.CompletableFuture;

import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Dependency;
import io.github.backpressure.bench.harness.Progress;
import io.github.backpressure.bench.harness.Work;

/** The asynchronous methods that a drawn workload calls. */
@Async(BenchApplication.EXECUTOR)
class DrawnJobs {

	/** An earlier build of the library may lack the class. Its waits are then plain. */
	private static final boolean HAS_CHECKPOINTS = ClassUtils.isPresent("io.github.backpressure.Checkpoints", null);

	private final Dependency dependency = new Dependency();

	CompletableFuture<?> compute(Job job) {
		Work.compute(job.millis());
		return CompletableFuture.completedFuture(null);
	}

	CompletableFuture<?> work(Draw draw, Job job) {
		return allocateAndWait(draw, job);
	}

	CompletableFuture<?> hold(Draw draw, Job job) {
		return allocateAndWait(draw, job);
	}

	/** Allocates in equal steps, with a wait after each as long as waits are left. */
	private CompletableFuture<?> allocateAndWait(Draw draw, Job job) {
		int waitsLeft = draw.waits();
		if (draw.shape().waitsFirst()) {
			await(draw, job.millis());
			waitsLeft--;
		}
		Object[] held = new Object[Math.max(1, waitsLeft)];
		double share = job.heapShare() / held.length;
		try {
			for (int step = 0; step < held.length; step++) {
				held[step] = Work.allocate(share * (1 - draw.garbage()));
				Work.litter(share * draw.garbage());
				if (step < waitsLeft) {
					await(draw, job.millis());
				}
			}
		}
		finally {
			Reference.reachabilityFence(held);
		}
		return CompletableFuture.completedFuture(null);
	}

	private void await(Draw draw, double millis) {
		Runnable wait = (draw.shape() == Shape.DOWNSTREAM)
				? () -> this.dependency.call(draw.bestCallers(), draw.degradation(), millis) : () -> Work.pause(millis);
		if (draw.guarded() && HAS_CHECKPOINTS) {
			Guard.await(wait);
		}
		else {
			Progress.waiting(wait);
		}
	}

	/** A class of its own, so that only a guarded wait links against the checkpoints. */
	private static final class Guard {

		static void await(Runnable wait) {
			Checkpoints.await(() -> Progress.waiting(wait));
		}

	}

}
