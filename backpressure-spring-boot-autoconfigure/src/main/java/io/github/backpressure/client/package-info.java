/**
 * Checkpoints for an HTTP client that the application builds by hand. Needs spring-web.
 */
@NullMarked
package io.github.backpressure.client;

import org.jspecify.annotations.NullMarked;
