package io.github.backpressure.internal.adapter.agent;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;
import org.jspecify.annotations.Nullable;

/**
 * The hooks that make a task's blocking connects and reads guarded waits. A pause comes
 * after the read has returned, so it is no part of the socket's timeout.
 * <p>
 * No failure is reported as overload. Clients probe pooled connections with reads that
 * are meant to time out, and try a host's addresses until one does not refuse.
 */
final class SocketWaits {

	/** Whether the thread's next read is for a reply, and not for more of a stream. */
	private static final ThreadLocal<Boolean> expectsReply = ThreadLocal.withInitial(() -> false);

	private SocketWaits() {
	}

	/**
	 * Returns the calling thread's task, unless its wait is guarded already, or the call
	 * is made for it while it is paused.
	 */
	static @Nullable GatedTask unguardedTask() {
		GatedTask task = GatedTask.current();
		return (task != null && !task.isInWait() && !task.isPaused()) ? task : null;
	}

	static @Nullable End connect(Object socket) {
		GatedTask task = unguardedTask();
		if (task == null || !blocks(socket)) {
			return null;
		}
		// In some protocols the server speaks first.
		expectsReply.set(true);
		return begin(task, Wait.REPLY, socket);
	}

	static @Nullable End write(Object stream) {
		if (unguardedTask() != null) {
			expectsReply.set(true);
		}
		return null;
	}

	static @Nullable End read(Object stream) {
		GatedTask task = unguardedTask();
		if (task == null || !blocks(stream)) {
			return null;
		}
		Wait wait = expectsReply.get() ? Wait.REPLY : Wait.STREAM;
		expectsReply.set(false);
		return begin(task, wait, stream);
	}

	/** Waits once for each of a stream's buffers, however small the reads are. */
	static @Nullable End readBuffered(Object stream) {
		return (unguardedTask() != null && needsBuffer((InputStream) stream)) ? read(stream) : null;
	}

	static boolean needsBuffer(InputStream stream) {
		try {
			// A stream may report one byte for a further buffer that it has not opened.
			return stream.available() <= 1;
		}
		catch (IOException ex) {
			// The read meets the same failure.
			return false;
		}
	}

	private static boolean blocks(Object source) {
		return !(source instanceof SelectableChannel channel) || channel.isBlocking();
	}

	static End begin(GatedTask task, Wait wait, Object source) {
		End end = new End(task, wait, (Closeable) source);
		task.beginWait(wait);
		return end;
	}

	/** Ends a wait. It maps what the call threw, if anything, to what the caller gets. */
	record End(GatedTask task, Wait kind,
			Closeable source) implements Function<@Nullable Throwable, @Nullable Throwable> {

		@Override
		public @Nullable Throwable apply(@Nullable Throwable thrown) {
			if (thrown != null) {
				this.task.abortWait();
				return thrown;
			}
			try {
				this.task.endWait();
				return null;
			}
			catch (CancellationException ex) {
				// A reply may say that a change was made, so it is never withheld.
				return (this.kind == Wait.REPLY) ? null : abandon(ex);
			}
		}

		/** Closes the source, since the bytes that were read last are lost. */
		private IOException abandon(CancellationException cause) {
			IOException failure = new InterruptedIOException("Interrupted while the task was paused at a checkpoint");
			failure.initCause(cause);
			try {
				this.source.close();
			}
			catch (IOException ex) {
				failure.addSuppressed(ex);
			}
			return failure;
		}

	}

}
