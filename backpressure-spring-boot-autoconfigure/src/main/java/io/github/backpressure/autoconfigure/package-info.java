/**
 * Turns {@code backpressure.*} properties into executors: binding, validation, bean
 * registration and lifecycle. May use every other package.
 */
@NullMarked
package io.github.backpressure.autoconfigure;

import org.jspecify.annotations.NullMarked;
