package io.github.backpressure.constraint;

/**
 * The load that running work is expected to cause, as one gate sees it.
 *
 * @param cores the cores that the process may use
 * @param busyCores those expected to be in use, by tasks and by everything else
 * @param foreignCores the part of them that is in use outside tasks
 * @param ownCores the part that the gate's own tasks use
 * @param maxHeap the size of the heap
 * @param baseBytes the heap that is live apart from tasks
 * @param reservedBytes the heap reserved for all running tasks
 * @param knownBytes the part of it that is declared or measured, and no guess
 * @param ownBytes the part that is reserved for the gate's own tasks
 * @param unseenBytes what tasks that have only just started could add to that
 * @param blockingSoonNanos in how long a fresh task may be expected to block, or -1
 */
record Outlook(double cores, double busyCores, double foreignCores, double ownCores, double maxHeap, double baseBytes,
		double reservedBytes, double knownBytes, double ownBytes, double unseenBytes, long blockingSoonNanos) {

}
