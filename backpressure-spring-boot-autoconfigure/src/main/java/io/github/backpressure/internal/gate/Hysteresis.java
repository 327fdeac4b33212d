package io.github.backpressure.internal.gate;

import java.util.HashSet;
import java.util.Set;

/** Keeps a resource that has passed its threshold shut until it is clearly under it. */
final class Hysteresis {

	private static final double REOPEN = 0.95;

	private final Set<String> shut = new HashSet<>();

	/** Returns whether a resource is shut at this load. An unavailable one never is. */
	boolean isShut(String resource, double load, double threshold) {
		if (load > (this.shut.contains(resource) ? REOPEN * threshold : threshold)) {
			this.shut.add(resource);
			return true;
		}
		this.shut.remove(resource);
		return false;
	}

}
