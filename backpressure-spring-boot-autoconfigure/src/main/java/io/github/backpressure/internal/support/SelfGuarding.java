package io.github.backpressure.internal.support;

/**
 * Marks a plug-in whose parts are each guarded against failing and hanging. One more
 * guard around it would skip them all together.
 */
public interface SelfGuarding {

}
