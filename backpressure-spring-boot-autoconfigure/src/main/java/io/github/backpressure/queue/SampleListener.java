package io.github.backpressure.queue;

import java.lang.ref.WeakReference;

import io.github.backpressure.resource.ResourceSampler;

/**
 * Tells a queue of each sample. A queue is never closed, so the sampler must not keep it
 * alive, and its permits must not outlive it.
 */
final class SampleListener implements Runnable {

	private final ResourceSampler sampler;

	private final WeakReference<GatedPoller<?>> poller;

	private final Permits permits;

	SampleListener(ResourceSampler sampler, GatedPoller<?> poller, Permits permits) {
		this.sampler = sampler;
		this.poller = new WeakReference<>(poller);
		this.permits = permits;
	}

	@Override
	public void run() {
		GatedPoller<?> poller = this.poller.get();
		if (poller != null) {
			this.permits.reclaimFromDead();
			poller.reconsider();
		}
		else {
			this.permits.reclaimAll();
			this.sampler.removeListener(this);
		}
	}

}
