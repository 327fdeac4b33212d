package io.github.backpressure.executor;

import java.util.Objects;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

import org.jspecify.annotations.Nullable;

/**
 * Lets OpenTelemetry's Java agent carry the caller's trace into a task. The agent does so
 * only for the executors that it knows, so each task is shown to this pool, which is shut
 * down and hands it straight back with whatever the agent has put around it.
 */
final class AgentContext extends ThreadPoolExecutor {

	private static final ThreadLocal<@Nullable Runnable> handedBack = new ThreadLocal<>();

	private AgentContext() {
		super(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>(), (task, pool) -> handedBack.set(task));
		shutdown();
	}

	/** Puts the trace outside a decorator. Without the agent, it returns the same one. */
	static @Nullable UnaryOperator<Runnable> around(@Nullable UnaryOperator<Runnable> decorator) {
		try {
			Class.forName("io.opentelemetry.javaagent.bootstrap.AgentInitializer", false, null);
		}
		catch (ClassNotFoundException ex) {
			return decorator;
		}
		AgentContext agent = new AgentContext();
		return (decorator == null) ? agent::capture
				: (task) -> agent.capture(Objects.requireNonNull(decorator.apply(task), "The decorator returned null"));
	}

	@SuppressWarnings("UnnecessaryMethodReference")
	private Runnable capture(Runnable task) {
		// A new object, as the agent keeps one context for each, and a task may be
		// reused.
		execute(task::run);
		Runnable traced = Objects.requireNonNull(handedBack.get());
		handedBack.remove();
		return traced;
	}

}
