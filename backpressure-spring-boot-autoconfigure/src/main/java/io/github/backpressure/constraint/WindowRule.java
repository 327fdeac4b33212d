package io.github.backpressure.constraint;

import org.jspecify.annotations.Nullable;

/** Holds the head while its kind's {@link Window} is full. */
final class WindowRule {

	private WindowRule() {
	}

	static @Nullable Objection judge(TrackedTask head, long now) {
		Window window = head.kind.window;
		int running = head.kind.running.get();
		int size = window.size();
		if (running < size) {
			return null;
		}
		window.held(now);
		return new Objection(Objection.CONCURRENCY, "window", running, size, Objection.SOON);
	}

}
