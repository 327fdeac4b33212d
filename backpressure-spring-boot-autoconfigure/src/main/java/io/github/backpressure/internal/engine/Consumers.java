package io.github.backpressure.internal.engine;

import java.util.List;

/** The threads that take a queue's work: its own workers, or threads that pull. */
interface Consumers {

	/** Has a thread look at the backlog. Call it after adding work. */
	void signal();

	/** Wakes every waiting thread, so that it sees a change of settings or state. */
	void wakeAll();

	List<Run> runs();

}
