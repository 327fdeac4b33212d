package io.github.backpressure.internal.adapter.async;

import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;

import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ClassUtils;

/**
 * Carries the caller's trace, security context and MDC into a task, and leaves none of
 * them on the worker. Needs {@code io.micrometer:context-propagation}.
 */
public final class ContextPropagation implements TaskDecorator {

	private final ContextSnapshotFactory registered = ContextSnapshotFactory.builder().clearMissing(true).build();

	/** Apart, because adding the MDC to the global registry would affect other users. */
	private final ContextSnapshotFactory mdc;

	public ContextPropagation() {
		ContextRegistry registry = new ContextRegistry();
		if (ClassUtils.isPresent("org.slf4j.MDC", getClass().getClassLoader())) {
			registry.registerThreadLocalAccessor(new Slf4jThreadLocalAccessor());
		}
		this.mdc = ContextSnapshotFactory.builder().contextRegistry(registry).clearMissing(true).build();
	}

	@Override
	public Runnable decorate(Runnable task) {
		// The MDC goes outside: opening and closing a trace's scope writes to it.
		return this.mdc.captureAll().wrap(this.registered.captureAll().wrap(task));
	}

}
