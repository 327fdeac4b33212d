package io.github.backpressure.internal.engine;

import java.lang.reflect.Method;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** The default thread factories, which name threads after their queue. */
public final class WorkerThreads {

	private WorkerThreads() {
	}

	/**
	 * A worker is started by whichever thread submits, and takes nothing over from it:
	 * not its inheritable thread-locals, class loader or daemon status.
	 */
	public static ThreadFactory create(String queue, boolean virtual) {
		ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
		ThreadFactory bare = virtual ? virtual() : platform();
		AtomicInteger count = new AtomicInteger();
		return (worker) -> {
			Thread thread = bare.newThread(worker);
			thread.setName(queue + "-" + count.incrementAndGet());
			thread.setContextClassLoader(classLoader);
			return thread;
		};
	}

	private static ThreadFactory platform() {
		return (worker) -> {
			Thread thread = new Thread(null, worker, "", 0, false);
			thread.setDaemon(false);
			return thread;
		};
	}

	/** By reflection, as this is compiled for Java 17. */
	private static ThreadFactory virtual() {
		try {
			Class<?> builderType = Class.forName("java.lang.Thread$Builder");
			Method inherit = builderType.getMethod("inheritInheritableThreadLocals", boolean.class);
			Object builder = inherit.invoke(Thread.class.getMethod("ofVirtual").invoke(null), false);
			return (ThreadFactory) builderType.getMethod("factory").invoke(builder);
		}
		catch (ReflectiveOperationException ex) {
			throw new IllegalStateException("This JVM has no virtual threads", ex);
		}
	}

}
