/**
 * Checkpoints in Spring's blocking HTTP clients. Uses the checkpoints, and is loaded only
 * where spring-web is present.
 */
@NullMarked
package io.github.backpressure.internal.adapter.http;

import org.jspecify.annotations.NullMarked;
