/**
 * What an application implements or calls to change admission: strategies, predictors,
 * trackers and what a task says of itself. Only {@code Admission},
 * {@code ConstraintStrategies} and {@code LearningFile} may use {@code internal.gate}.
 */
@NullMarked
package io.github.backpressure.constraint;

import org.jspecify.annotations.NullMarked;
