package io.github.backpressure.channel;

import java.util.concurrent.atomic.AtomicLong;

import com.google.errorprone.annotations.concurrent.GuardedBy;

/** The newest revision of a whole channel, and the order in which results are applied. */
final class Revisions {

	private final AtomicLong newest = new AtomicLong(Long.MIN_VALUE);

	/** How many results are being applied, all of {@link #applied}. */
	@GuardedBy("this")
	private int applying;

	@GuardedBy("this")
	private long applied;

	long newest() {
		return this.newest.get();
	}

	/** Returns whether the revision is newer than any before. */
	boolean advance(long revision) {
		return revision > newest() && this.newest.getAndAccumulate(revision, Math::max) < revision;
	}

	/**
	 * Waits until no older result is being applied, which might otherwise overwrite this
	 * one. An interrupt stays set.
	 * @return false if the revision has been overtaken; else {@link #endApplying} must
	 * follow
	 */
	synchronized boolean beginApplying(long revision) {
		boolean interrupted = false;
		while (this.applying > 0 && this.applied < revision) {
			try {
				wait();
			}
			catch (InterruptedException ex) {
				interrupted = true;
			}
		}
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
		if (revision < newest()) {
			return false;
		}
		this.applied = revision;
		this.applying++;
		return true;
	}

	synchronized void endApplying() {
		if (--this.applying == 0) {
			notifyAll();
		}
	}

}
