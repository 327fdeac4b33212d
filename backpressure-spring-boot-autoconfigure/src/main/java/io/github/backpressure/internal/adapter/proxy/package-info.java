/**
 * What the sources of checkpoints share to stand in for an object. Uses Spring AOP.
 */
@NullMarked
package io.github.backpressure.internal.adapter.proxy;

import org.jspecify.annotations.NullMarked;
