package io.github.backpressure.internal.adapter.kafka;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueState;
import io.github.backpressure.QueueUsage;
import io.github.backpressure.internal.adapter.pressure.Watermarks;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Tells all the consumers that feed one queue whether it has room, which is while it is
 * below the high watermark. If it has had none for a while, they are paused until it is
 * at the low watermark. They share that state, and are woken in the order in which they
 * began to wait, so that none can keep the queue to itself.
 */
final class QueueThrottle {

	/** A busy queue is often full for a moment, which is not worth a pause event. */
	private static final long PAUSE_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	private final ReentrantLock lock = new ReentrantLock();

	private final Condition workEnded = this.lock.newCondition();

	private final ManagedQueue queue;

	private final Watermarks watermarks;

	@GuardedBy("lock")
	private long lastRoomNanos = System.nanoTime();

	private volatile boolean paused;

	QueueThrottle(ManagedQueue queue, Watermarks watermarks) {
		this.queue = queue;
		this.watermarks = watermarks;
	}

	String queueName() {
		return this.queue.name();
	}

	boolean hasRoom() {
		this.lock.lock();
		try {
			QueueUsage usage = this.queue.usage();
			long now = System.nanoTime();
			if (this.paused ? this.watermarks.isLow(usage) : !this.watermarks.isHigh(usage)) {
				this.paused = false;
				this.lastRoomNanos = now;
				return true;
			}
			if (now - this.lastRoomNanos >= PAUSE_AFTER_NANOS) {
				this.paused = true;
			}
			return false;
		}
		finally {
			this.lock.unlock();
		}
	}

	boolean isPaused() {
		return this.paused;
	}

	/** Waits, if there is no room, until the work of some record ends or the timeout. */
	@SuppressWarnings("WaitNotInLoop") // The container's poll loop is the loop.
	void awaitRoom(Duration timeout) {
		this.lock.lock();
		try {
			if (!hasRoom()) {
				this.workEnded.awaitNanos(timeout.toNanos());
			}
		}
		catch (InterruptedException ex) {
			throw new InterruptException(ex);
		}
		finally {
			this.lock.unlock();
		}
	}

	void signalWorkEnded() {
		this.lock.lock();
		try {
			this.workEnded.signalAll();
		}
		finally {
			this.lock.unlock();
		}
	}

	boolean isQueueShuttingDown() {
		QueueState state = this.queue.snapshot().state();
		return state == QueueState.DRAINING || state == QueueState.CLOSED;
	}

}
