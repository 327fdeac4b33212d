package io.github.backpressure.internal.gate;

import io.github.backpressure.constraint.ConstraintStrategy;

/**
 * Marks a strategy of the library's own. It cannot hang, and has no need to see every one
 * of a run of tiny tasks.
 */
interface BuiltInStrategy extends ConstraintStrategy {

}
