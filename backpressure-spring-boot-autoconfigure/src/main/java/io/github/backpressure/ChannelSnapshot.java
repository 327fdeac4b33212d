package io.github.backpressure;

/**
 * What a channel has to show beyond what every queue has.
 *
 * @param freshness what it does with overtaken work
 * @param retried how many failed attempts were to be followed by another
 * @param callbackFailures how many times its completion callback threw
 */
public record ChannelSnapshot(Freshness freshness, long retried, long callbackFailures) {
}
