/**
 * Plumbing that several packages share. It is not for applications, and may change in any
 * release. May use only the JDK.
 */
@NullMarked
package io.github.backpressure.internal.support;

import org.jspecify.annotations.NullMarked;
