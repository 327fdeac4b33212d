package io.github.backpressure.internal.engine;

import java.util.Arrays;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/** Recognizes threads that must not wait, by name, as their libraries are optional. */
final class EventLoops {

	private static final Set<String> TYPES = Set.of("reactor.core.scheduler.NonBlocking",
			"io.netty.util.concurrent.FastThreadLocalThread");

	private EventLoops() {
	}

	static boolean isCurrentThread() {
		return isEventLoop(Thread.currentThread().getClass());
	}

	private static boolean isEventLoop(@Nullable Class<?> type) {
		return type != null && (TYPES.contains(type.getName()) || isEventLoop(type.getSuperclass())
				|| Arrays.stream(type.getInterfaces()).anyMatch(EventLoops::isEventLoop));
	}

}
