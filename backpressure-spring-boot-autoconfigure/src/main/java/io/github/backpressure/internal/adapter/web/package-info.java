/**
 * Answers a refusal inside a web request with 503. Uses only the root package.
 */
@NullMarked
package io.github.backpressure.internal.adapter.web;

import org.jspecify.annotations.NullMarked;
