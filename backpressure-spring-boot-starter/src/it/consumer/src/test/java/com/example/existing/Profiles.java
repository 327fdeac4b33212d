package com.example.existing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.TaskProfile;

/** Records what resource-constraining executors know of their tasks. */
public class Profiles implements LoadPredictor {

	public final List<TaskProfile> seen = new CopyOnWriteArrayList<>();

	@Override
	public Load predict(TaskProfile task, Load learned) {
		this.seen.add(task);
		return learned;
	}

}
