package io.github.backpressure.constraint;

/**
 * Predicts a task's load, in place of what the library learns. A predictor that throws or
 * hangs is passed over, and logged once.
 */
@FunctionalInterface
public interface LoadPredictor {

	/** Takes tasks at their word, and leaves the rest to be learned. */
	LoadPredictor DECLARED = (task, learned) -> (task.load() != null) ? task.load() : Load.NONE;

	/**
	 * Returns the load to charge for a task. It is asked each time that the task is
	 * judged.
	 * @param task the task
	 * @param learned what has been measured of its kind; {@link Load#NONE} before the
	 * first
	 * @return the load; whatever it leaves unstated is learned and guarded as usual
	 */
	Load predict(TaskProfile task, Load learned);

}
