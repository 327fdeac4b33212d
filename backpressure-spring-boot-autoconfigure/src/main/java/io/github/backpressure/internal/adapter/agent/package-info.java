/**
 * Checkpoints in any blocking client, by instrumenting the JDK's sockets and its HTTP
 * client. Uses the checkpoints, and Byte Buddy once the agent is asked for.
 */
@NullMarked
package io.github.backpressure.internal.adapter.agent;

import org.jspecify.annotations.NullMarked;
