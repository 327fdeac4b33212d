package io.github.backpressure.constraint;

/**
 * What a finished task used.
 *
 * @param wallNanos how long it ran
 * @param cpuNanos its CPU time, or -1 if its thread reports none
 * @param bytes what it allocated, or -1 if that is not known
 * @param lateBytes the part allocated after its first wait and held through another
 * @param leanNanos for how long it had allocated little
 * @param lateWallNanos how long it ran after it was first seen waiting, had it never had
 * to wait for a core; 0 if it was never seen waiting
 * @param lateCpuNanos its CPU time since then
 */
record Usage(long wallNanos, long cpuNanos, long bytes, long lateBytes, long leanNanos, long lateWallNanos,
		long lateCpuNanos) {
}
