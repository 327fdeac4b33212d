package io.github.backpressure.internal.adapter.jdbc;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.StoppableTask;
import io.github.backpressure.internal.checkpoint.Wait;
import org.jspecify.annotations.Nullable;

/**
 * Guarded waits in two halves, so that the caller still has the result of its call if an
 * interrupt ends the pause.
 */
final class Waits {

	/** The standard SQL state "operation canceled". */
	private static final String CANCELLED = "HY008";

	private Waits() {
	}

	/** Makes a call in a wait, which the caller must end unless this throws. */
	static @Nullable Object begin(GatedTask task, Wait wait, Call call) throws Throwable {
		task.beginWait(wait);
		try {
			return call.call();
		}
		catch (Throwable ex) {
			task.abortWait();
			throw ex;
		}
	}

	/** Ends a wait, and returns the cancellation of its pause, if any. */
	static @Nullable CancellationException end(GatedTask task) {
		try {
			task.endWait();
			return null;
		}
		catch (CancellationException ex) {
			return ex;
		}
	}

	/** Passes a checkpoint, and returns the cancellation of its pause, if any. */
	static @Nullable CancellationException pass() {
		try {
			Checkpoints.pass();
			return null;
		}
		catch (CancellationException ex) {
			return ex;
		}
	}

	static SQLException interrupted(CancellationException cause) {
		return new SQLException("Interrupted while the task was paused at a checkpoint", CANCELLED, cause);
	}

	static SQLException stopped() {
		CancellationException cause = StoppableTask.stopped();
		return new SQLException(cause.getMessage(), CANCELLED, cause);
	}

	/** Makes a call that a stop of the task refuses, cancels or waits for. */
	static @Nullable Object stoppable(BooleanSupplier commits, @Nullable Statement statement, Call call)
			throws Throwable {
		StoppableTask task = StoppableTask.current();
		if (task == null) {
			return call.call();
		}
		if (!task.begin(new Stoppable(commits, statement))) {
			throw stopped();
		}
		boolean succeeded = false;
		try {
			Object result = call.call();
			succeeded = true;
			return result;
		}
		finally {
			task.end(succeeded);
		}
	}

	static boolean isStopped() {
		StoppableTask task = StoppableTask.current();
		return task != null && task.isStopped();
	}

	/** Closes what the caller will never get because of a failure. */
	static void closeAfter(Throwable failure, @Nullable AutoCloseable resource) {
		try {
			if (resource != null) {
				resource.close();
			}
		}
		catch (Exception ex) {
			failure.addSuppressed(ex);
		}
	}

	private record Stoppable(BooleanSupplier committing, @Nullable Statement statement) implements StoppableTask.Call {

		@Override
		public boolean commits() {
			return this.committing.getAsBoolean();
		}

		@Override
		public void cancel() throws SQLException {
			if (this.statement != null) {
				this.statement.cancel();
			}
		}

	}

	/** A call on a JDBC object. */
	interface Call {

		@Nullable Object call() throws Throwable;

	}

}
