package io.github.backpressure.internal.adapter.proxy;

/** Marks an object that has checkpoints, so that it is not given them twice. */
public interface Checkpointed {

}
