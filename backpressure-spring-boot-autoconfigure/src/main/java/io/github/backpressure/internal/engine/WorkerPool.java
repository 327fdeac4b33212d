package io.github.backpressure.internal.engine;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/** A queue's worker threads: starting them, waking them, and letting them retire. */
final class WorkerPool implements Worker.Pool, Consumers {

	/*
	 * The idle list is a stack, so that warm threads work and cold ones retire. It gets
	 * room for a worker before the thread starts, so going idle needs no memory. A worker
	 * retires while it is on that list or in place of joining it, so nobody wakes one
	 * that has gone.
	 */

	/** An idle thread keeps its buffers, and slows each collection. */
	private static final long KEEP_ALIVE_WITHOUT_MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

	/** How long the threads given back after a failed start are left to others. */
	private static final long THREAD_LIMIT_NANOS = TimeUnit.SECONDS.toNanos(10);

	/** With this many workers waiting for the gate's lock, one more would only wait. */
	private static final int MAX_WORKERS_IN_GATE = 2;

	private static final int UNLIMITED = Integer.MAX_VALUE;

	/** The application's threads that are running a task of their own. */
	final Set<TaskRunner> callers = ConcurrentHashMap.newKeySet();

	private final RateLimitedLogger failures = RateLimitedLogger.nowAndThen(WorkerPool.class);

	private final Supplier<String> failure;

	private final Set<Worker> workers = ConcurrentHashMap.newKeySet();

	@GuardedBy("this")
	private final ArrayList<Worker> idle = new ArrayList<>();

	private final ThreadFactory threads;

	private final Function<Worker.Pool, Worker> newWorker;

	private final WorkerSignal signal;

	private final Lifecycle lifecycle;

	private final @Nullable Gate gate;

	private final WatchdogTimer timer;

	@GuardedBy("this")
	private int maxConcurrency;

	@GuardedBy("this")
	private int threadLimit = UNLIMITED;

	@GuardedBy("this")
	private long threadLimitSetAt;

	private volatile boolean lastStartFailed;

	WorkerPool(String queue, ThreadFactory threads, Function<Worker.Pool, Worker> newWorker, WorkerSignal signal,
			Lifecycle lifecycle, @Nullable Gate gate, WatchdogTimer timer) {
		this.failure = () -> "Queue '" + queue + "' could not start a thread, and will retry";
		this.threads = threads;
		this.newWorker = newWorker;
		this.signal = signal;
		this.lifecycle = lifecycle;
		this.gate = gate;
		this.timer = timer;
	}

	@Override
	public void signal() {
		this.signal.signal();
	}

	/** Wakes an idle or a new worker as the searcher; false if no thread can be had. */
	boolean wakeSearcher() {
		Worker worker = idleOrNew(true);
		if (worker != null) {
			this.signal.appoint(worker);
			worker.wake(null);
		}
		return worker != null;
	}

	/** Runs a child on a permit beyond the limit, if a thread can be had. */
	void compensate(Worker.Compensation compensation) {
		Worker worker = idleOrNew(false);
		if (worker != null) {
			this.signal.forcePermit();
			worker.wake(compensation);
		}
	}

	private @Nullable Worker idleOrNew(boolean toSearch) {
		synchronized (this) {
			if (!this.idle.isEmpty()) {
				return this.idle.remove(this.idle.size() - 1);
			}
		}
		Worker worker = null;
		try {
			if (toSearch && isGateCongested()) {
				// Each of those workers polls or signals when it comes out.
				this.timer.tickWithin(WatchdogTimer.STEADY_NANOS);
				return null;
			}
			worker = this.newWorker.apply(this);
			Thread thread = Objects.requireNonNull(this.threads.newThread(worker), "The factory made no thread");
			worker.thread = thread;
			synchronized (this) {
				this.idle.ensureCapacity(this.workers.size() + 1);
				this.workers.add(worker);
			}
			thread.start();
			this.lastStartFailed = false;
			return worker;
		}
		catch (Throwable ex) {
			onFailedStart(worker, ex);
			return null;
		}
	}

	private boolean isGateCongested() {
		long now = System.nanoTime();
		return this.gate != null && this.workers.stream()
			.filter((worker) -> worker.gate.isInside(now))
			.limit(MAX_WORKERS_IN_GATE)
			.count() == MAX_WORKERS_IN_GATE;
	}

	/** The process is out of threads or memory, so a quarter of the workers retire. */
	private void onFailedStart(@Nullable Worker worker, Throwable failure) {
		if (worker != null) {
			this.workers.remove(worker);
		}
		this.lastStartFailed = true;
		int alive = this.workers.size();
		synchronized (this) {
			if (alive / 4 > 0 && this.threadLimit == UNLIMITED) {
				this.threadLimitSetAt = System.nanoTime();
				setThreadLimit(alive - alive / 4);
			}
		}
		this.failures.log(Level.WARNING, this.failure, failure);
		if (alive == 0) {
			this.timer.insistOnTickWithin(WatchdogTimer.STEADY_NANOS);
		}
		else {
			this.timer.tickWithin(WatchdogTimer.STEADY_NANOS);
		}
	}

	/** Retries a start that is due, and returns whether threads are still limited. */
	boolean tick(long now) {
		boolean limited;
		synchronized (this) {
			if (this.threadLimit != UNLIMITED && now - this.threadLimitSetAt >= THREAD_LIMIT_NANOS) {
				setThreadLimit(UNLIMITED);
			}
			limited = this.threadLimit != UNLIMITED;
		}
		this.signal.signalIfWork();
		return limited;
	}

	@GuardedBy("this")
	private void setThreadLimit(int threadLimit) {
		this.threadLimit = threadLimit;
		this.signal.setLimit(Math.min(this.maxConcurrency, threadLimit));
	}

	synchronized void setMaxConcurrency(int maxConcurrency) {
		this.maxConcurrency = maxConcurrency;
		setThreadLimit(this.threadLimit);
	}

	@Override
	public synchronized void addIdle(Worker worker) {
		this.idle.add(worker);
	}

	@Override
	public int size() {
		return this.workers.size();
	}

	@Override
	public void remove(Worker worker) {
		this.workers.remove(worker);
	}

	@Override
	public synchronized boolean retireIfSurplus(Worker worker) {
		return isSurplus(worker) && this.idle.remove(worker) && this.workers.remove(worker);
	}

	@Override
	public synchronized void wakeSurplus() {
		if (!this.idle.isEmpty() && isSurplus(this.idle.get(0))) {
			this.idle.get(0).unpark();
		}
	}

	@GuardedBy("this")
	private boolean isSurplus(Worker worker) {
		boolean lacksMemory = this.gate != null && this.gate.isHeldByMemory();
		return this.lifecycle.shuttingDown || this.workers.size() > this.threadLimit
				|| worker.idleNanos() >= (lacksMemory ? KEEP_ALIVE_WITHOUT_MEMORY_NANOS : KEEP_ALIVE_NANOS);
	}

	@Override
	public void wakeAll() {
		this.workers.forEach(Worker::unpark);
		this.signal.signalIfWork();
	}

	@Override
	public List<Run> runs() {
		return runners().stream().map(TaskRunner::currentRun).filter(Objects::nonNull).toList();
	}

	/** Returns those of the workers and of the callers. */
	List<TaskRunner> runners() {
		List<TaskRunner> runners = new ArrayList<>(this.callers);
		this.workers.forEach((worker) -> runners.add(worker.runner));
		return runners;
	}

	Set<Worker> workers() {
		return this.workers;
	}

	boolean isShortOfThreads() {
		return this.lastStartFailed;
	}

}
