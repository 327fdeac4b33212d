/**
 * How many calls at once each client library gets, and whether jobs are safe under the
 * agent.
 */
@NullMarked
package io.github.backpressure.bench.clients;

import org.jspecify.annotations.NullMarked;
