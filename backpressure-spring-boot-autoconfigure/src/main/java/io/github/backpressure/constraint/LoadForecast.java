package io.github.backpressure.constraint;

/**
 * The load that running work is expected to cause, as one queue sees it.
 *
 * @param cores the cores that the process may use
 * @param busyCores those expected to be in use, by tasks and by everything else
 * @param foreignCores the part of them that is in use outside tasks
 * @param ownCores the part that the queue's own tasks use
 * @param maxHeap the size of the heap
 * @param baseBytes the heap that is live outside tasks
 * @param reservedBytes the heap reserved for all running tasks
 * @param ownBytes the part that is reserved for the queue's own tasks
 * @param blockingSoonNanos in how long a running task may be expected to block, or -1
 */
record LoadForecast(double cores, double busyCores, double foreignCores, double ownCores, double maxHeap,
		double baseBytes, double reservedBytes, double ownBytes, long blockingSoonNanos) {

}
