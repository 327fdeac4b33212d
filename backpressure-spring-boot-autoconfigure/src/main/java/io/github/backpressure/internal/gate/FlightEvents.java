package io.github.backpressure.internal.gate;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Percentage;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * The JDK Flight Recorder events. Their names and fields are a stored format. They are
 * off unless asked for, so that an always-on recording does not pay for an event a task.
 */
final class FlightEvents {

	private FlightEvents() {
	}

	@Category("Backpressure")
	@Enabled(false)
	@StackTrace(false)
	abstract static class QueueEvent extends Event {

		@Label("Queue")
		String queue = "";

	}

	@Name("backpressure.Task")
	@Label("Task")
	@Description("A submission, at its end; it started runTime earlier, and was submitted waitTime before that")
	static final class Task extends QueueEvent {

		@Label("Kind")
		String kind = "";

		@Label("Priority")
		int priority;

		@Label("Outcome")
		@Description("ran, or the outcome of a task that never started")
		String outcome = "";

		@Label("Wait Time")
		@Timespan
		long waitTime;

		@Label("Run Time")
		@Timespan
		long runTime;

		@Label("CPU Time")
		@Timespan
		long cpuTime = -1;

		@Label("Time in Guarded Waits")
		@Timespan
		long guardedTime;

		@Label("Time Paused at Checkpoints")
		@Timespan
		long pausedTime;

		@Label("Allocated")
		@DataAmount
		long allocated = -1;

		@Label("Allocated After First Wait")
		@DataAmount
		long allocatedLate;

		@Label("Part Kept Live")
		@Percentage
		double keep = 1;

		@Label("Declared Cores")
		double declaredCores = Double.NaN;

		@Label("Declared Heap")
		@DataAmount
		long declaredHeap = -1;

	}

	@Name("backpressure.Load")
	@Label("Load")
	@Description("One resource as a queue's gate sees it, ten times a second while the queue has work")
	static final class ResourceLoad extends QueueEvent {

		@Label("Resource")
		String resource = "";

		@Label("Measured")
		@Percentage
		double measured;

		@Label("Predicted")
		@Percentage
		double predicted;

		@Label("Threshold")
		@Percentage
		double threshold;

		@Label("Strategy")
		String strategy = "";

		@Label("Minimum Concurrency")
		int minConcurrency;

		@Label("Maximum Concurrency")
		int maxConcurrency;

		@Label("Priority Order")
		boolean prioritized;

		@Label("Cores")
		double cores;

		@Label("Cores Used Outside Tasks")
		double foreignCores;

		@Label("Maximum Heap")
		@DataAmount
		long maxHeap;

		@Label("Heap Live Outside Tasks")
		@DataAmount
		long baseHeap;

	}

}
