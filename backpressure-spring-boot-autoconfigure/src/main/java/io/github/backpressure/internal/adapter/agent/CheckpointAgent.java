package io.github.backpressure.internal.adapter.agent;

import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;

import io.github.backpressure.internal.support.InvalidConfigurationException;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the JVM instrumented while any application context asks for it. The class's
 * monitor guards its fields.
 */
public final class CheckpointAgent {

	private static @Nullable Transformer transformer;

	private static int users;

	private CheckpointAgent() {
	}

	/**
	 * Instruments the JVM, unless another context has.
	 * @throws InvalidConfigurationException if that is not possible
	 */
	public static synchronized void acquire() {
		if (users == 0) {
			instrument();
		}
		users++;
	}

	/** Undoes one {@link #acquire()}. The last restores the instrumented classes. */
	public static synchronized void release() throws UnmodifiableClassException, ReflectiveOperationException {
		if (--users == 0 && transformer != null) {
			transformer.remove();
		}
	}

	private static void instrument() {
		Instrumentation instrumentation = attach();
		try {
			// Kept for the next context, since the JVM cannot unload its bridge.
			transformer = (transformer != null) ? transformer : new Transformer(instrumentation, Sites.all());
			transformer.install();
		}
		catch (ReflectiveOperationException | UnmodifiableClassException | RuntimeException | LinkageError ex) {
			throw failure("Byte Buddy could not instrument Java " + Runtime.version().feature(), ex,
					"Use a version of net.bytebuddy:byte-buddy that supports this JVM");
		}
	}

	private static Instrumentation attach() {
		try {
			Class.forName("net.bytebuddy.ByteBuddy");
			return ByteBuddyAgent.install();
		}
		catch (ClassNotFoundException | NoClassDefFoundError ex) {
			throw failure("Byte Buddy is missing", ex,
					"Add the dependencies net.bytebuddy:byte-buddy and net.bytebuddy:byte-buddy-agent");
		}
		catch (RuntimeException ex) {
			throw failure("this JVM does not let an agent attach itself", ex,
					"Start the JVM with -javaagent:/path/to/byte-buddy-agent.jar");
		}
	}

	private static InvalidConfigurationException failure(String problem, Throwable cause, String cure) {
		InvalidConfigurationException failure = new InvalidConfigurationException(
				"'backpressure.checkpoints.agent' is true, but " + problem + ": " + cause,
				cure + ", or set the property to false.");
		failure.initCause(cause);
		return failure;
	}

}
