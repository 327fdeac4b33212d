package io.github.backpressure;

/** What limits the work that a queue runs at once. */
public enum QueueType implements Labelled {

	/** Only its maximum concurrency. */
	ELASTIC,

	/** Also the load on CPU, heap and any other resource with a threshold. */
	RESOURCE_CONSTRAINING

}
