package io.github.backpressure.queue;

import java.lang.ref.WeakReference;

import io.github.backpressure.resource.ResourceSampler;

/**
 * Tells a queue of each sample. A queue is never closed, so the sampler must not keep it
 * alive, and its permits must not outlive it.
 */
final class SampleListener implements Runnable {

	private final ResourceSampler sampler;

	private final WeakReference<Outlet<?>> outlet;

	private final Permits permits;

	SampleListener(ResourceSampler sampler, Outlet<?> outlet) {
		this.sampler = sampler;
		this.outlet = new WeakReference<>(outlet);
		this.permits = outlet.permits;
	}

	@Override
	public void run() {
		Outlet<?> outlet = this.outlet.get();
		if (outlet != null) {
			this.permits.reclaimFromDead();
			outlet.reconsider();
		}
		else {
			this.permits.reclaimAll();
			this.sampler.removeListener(this);
		}
	}

}
