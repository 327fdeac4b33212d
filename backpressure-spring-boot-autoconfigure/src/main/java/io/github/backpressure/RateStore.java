package io.github.backpressure;

import java.time.Duration;

/**
 * Keeps rates where all instances of an application can reach them. With
 * {@code shared-rate: true}, the starter makes one from the Bucket4j {@code ProxyManager}
 * bean.
 */
@FunctionalInterface
public interface RateStore {

	/**
	 * Reserves the next start of a rate. Each executor makes one call at a time, which
	 * may block. After an exception, its work waits and it asks again.
	 * @param name names the rate, alike on every instance
	 * @param interval the time between two starts
	 * @return the time until the reserved start
	 */
	Duration reserve(String name, Duration interval);

}
