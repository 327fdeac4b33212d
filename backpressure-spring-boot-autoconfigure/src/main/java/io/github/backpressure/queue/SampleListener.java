package io.github.backpressure.queue;

import java.lang.ref.WeakReference;

import io.github.backpressure.resource.ResourceSampler;

/**
 * Tells a queue of each sample. A queue is never closed, so the sampler must not keep it
 * alive, and its permits must not outlive it.
 */
record SampleListener(ResourceSampler sampler, WeakReference<GatedHead<?>> head, Permits permits) implements Runnable {

	@Override
	public void run() {
		GatedHead<?> head = this.head.get();
		if (head != null) {
			this.permits.reclaimFromDead();
			head.reconsider();
		}
		else {
			this.permits.reclaimAll();
			this.sampler.removeListener(this);
		}
	}

}
