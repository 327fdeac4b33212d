package io.github.backpressure.constraint;

/**
 * What a finished task used.
 *
 * @param wallNanos how long it ran
 * @param cpuNanos its CPU time, or -1 if its thread reports none
 * @param bytes what it allocated, or -1 if that is not known
 * @param lateBytes the part allocated after its first wait and held through another
 */
record Usage(long wallNanos, long cpuNanos, long bytes, long lateBytes) {
}
