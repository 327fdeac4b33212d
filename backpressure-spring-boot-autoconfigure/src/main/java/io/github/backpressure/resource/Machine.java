package io.github.backpressure.resource;

import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

/**
 * The clock and the raw counters that admission works from. Tests and replays pass in a
 * simulated one.
 */
public interface Machine {

	/** Returns the machine that this JVM runs on. It starts no thread. */
	static Machine system() {
		return SystemMachine.INSTANCE;
	}

	/** Returns the time, as {@link System#nanoTime()} does. */
	long nanoTime();

	/** Returns the wall clock's time, as {@link System#currentTimeMillis()} does. */
	default long currentTimeMillis() {
		return 1 + TimeUnit.NANOSECONDS.toMillis(nanoTime());
	}

	/** Returns the cores that the process may use; a quota can make it a fraction. */
	double cores();

	/** Returns the CPU time that the process has used, or -1. */
	long processCpuNanos();

	/** Returns about how much CPU time went on JIT compilation and GC pauses. */
	default long housekeepingNanos() {
		return 0;
	}

	/** Returns the most heap that live data can take. */
	long maxHeap();

	/** Returns the heap in use now, garbage included. */
	long usedHeap();

	/**
	 * Returns the last garbage collection that has ended, or null before the first. It is
	 * cheap, and returns the same instance, while no new collection has ended.
	 */
	@Nullable GarbageCollection lastCollection();

	/** Returns the part of the used heap that is in eden, or 0 where there is no eden. */
	default long usedEden() {
		return 0;
	}

	/** Returns the rest of the used heap, or 0 where there is no eden. */
	default long usedOutsideEden() {
		return 0;
	}

	/** Returns the part of the JVM's limit on direct buffers that is in use. */
	default double directMemoryLoad() {
		return 0;
	}

	/** Returns how many files and sockets the process may have open. */
	default long maxOpenFiles() {
		return Long.MAX_VALUE;
	}

	/** Asks for a collection of the whole heap, and waits for it. */
	void collectGarbage();

	/**
	 * Asks for a collection of the whole heap, and waits for it.
	 * @return the bytes that it kept of those in use when it began, or -1 if none ran
	 */
	default long measureLiveHeap() {
		collectGarbage();
		GarbageCollection last = lastCollection();
		return (last != null && last.full()) ? last.usedAfter() : -1;
	}

	/** Returns the thread that is to run the task being judged. */
	default Thread currentThread() {
		return Thread.currentThread();
	}

	/** Returns the CPU time that a thread has used, or -1, as for a virtual thread. */
	long cpuNanos(Thread thread);

	/** Returns the bytes that a thread has allocated, or -1, as for a virtual thread. */
	long allocatedBytes(Thread thread);

	/** Returns the bytes that all threads together have allocated, or -1. */
	long allocatedBytes();

	/** Returns what a thread is doing. */
	Activity activity(Thread thread);

	/**
	 * A garbage collection.
	 *
	 * @param count how many collections there have been, this one included; a requested
	 * one may count twice
	 * @param usedAfter the heap in use when it ended, an upper bound on live bytes then
	 * @param full whether it covered the whole heap, and left little but live data
	 */
	record GarbageCollection(long count, long usedAfter, boolean full) {
	}

	/** What a thread is doing. */
	enum Activity {

		/** Running Java code, or ready to. */
		RUNNING,

		/** In native code, which may be a socket read as well as a compression. */
		NATIVE,

		/** Parked, sleeping, or waiting for a monitor. */
		WAITING

	}

}
