package io.github.backpressure.constraint;

import org.jspecify.annotations.Nullable;

/** Holds the head while its kind's {@link Window} is full. */
final class WindowRule {

	private WindowRule() {
	}

	static @Nullable Objection judge(TrackedTask head, double cores, int max, long now) {
		Window window = head.kind.window;
		int running = head.kind.running.get();
		// Work that lives on the CPU can always use the cores, whatever noise says.
		int size = Math.max(window.size(), head.kind.isMostlyBlocking() ? 0 : (int) Math.ceil(cores));
		if (running < size) {
			return null;
		}
		// Being full can be what widens it.
		window.held(max, now);
		return (running < window.size()) ? null : new Objection(Objection.CONCURRENCY, "window", running, size);
	}

}
