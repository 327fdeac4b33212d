/**
 * Checkpoints in data sources. Uses the checkpoints and Spring AOP, and spring-jdbc and
 * Boot's pool metadata where they are present.
 */
@NullMarked
package io.github.backpressure.internal.adapter.jdbc;

import org.jspecify.annotations.NullMarked;
