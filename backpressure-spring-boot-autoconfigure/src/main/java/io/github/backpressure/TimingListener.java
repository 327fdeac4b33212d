package io.github.backpressure;

/**
 * Hears how long tasks waited and ran, on the thread that ran them. Floods of tiny tasks
 * are only sampled.
 */
@FunctionalInterface
public interface TimingListener {

	/** Takes one task's time in the queue and its time running. */
	void onTimed(long waitNanos, long runNanos);

}
