package io.github.backpressure;

/** What a channel does with work that a newer state has overtaken. */
public enum Freshness implements Labelled {

	/** Nothing: every item runs, and every result is delivered. */
	KEEP_ALL,

	/** It discards work of an older revision than the newest. */
	LATEST_STATE,

	/** It discards only the work that the application's own rules call stale. */
	CUSTOM

}
