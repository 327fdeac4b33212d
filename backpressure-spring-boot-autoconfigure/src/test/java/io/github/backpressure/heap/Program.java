package io.github.backpressure.heap;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * What one task does: steps in turn, each of which may have steps inside it. A drawn
 * program cannot deadlock eight threads on ten connections, because locks are taken in
 * one order, and nothing is awaited inside a second connection.
 */
record Program(Step step, int argument, List<Program> inside) {

	static final int LOCKS = 4;

	private static final int MAX_DEPTH = 3;

	/** Eight tasks that keep this much fit a heap of 256 MB. */
	private static final int MAX_MEGABYTES = 18;

	static Program draw(SplittableRandom random) {
		List<Program> steps = new ArrayList<>(draw(random, 0, 0, false));
		if (random.nextInt(3) == 0) {
			int megabytes = random.nextBoolean() ? 1 : random.nextInt(1, MAX_MEGABYTES);
			steps.add(random.nextInt(steps.size()), new Program(Step.ALLOCATE, megabytes, List.of()));
		}
		return new Program(Step.SEQUENCE, 0, steps);
	}

	private static List<Program> draw(SplittableRandom random, int depth, int firstFreeLock, boolean inTransaction) {
		List<Program> steps = new ArrayList<>();
		for (int count = random.nextInt(1, 3); count > 0; count--) {
			int choice = (depth == MAX_DEPTH) ? random.nextInt(4) : random.nextInt((depth == 0) ? 3 : 0, 10);
			if (choice >= 7 && !inTransaction) {
				steps.add(new Program(Step.TRANSACTION, 0, draw(random, depth + 1, firstFreeLock, true)));
			}
			else if (choice >= 4 && firstFreeLock < LOCKS) {
				int lock = random.nextInt(firstFreeLock, LOCKS);
				steps.add(new Program(Step.LOCK, lock, draw(random, depth + 1, lock + 1, inTransaction)));
			}
			else {
				Step leaf = List.of(Step.QUERY, Step.NEW_TRANSACTION, Step.CHILD, Step.WAIT).get(choice % 4);
				steps.add(new Program(leaf, random.nextInt(1, 4), List.of()));
			}
		}
		return steps;
	}

	@Override
	public String toString() {
		return this.step + "(" + this.argument + ")" + (this.inside.isEmpty() ? "" : this.inside);
	}

	enum Step {

		SEQUENCE, LOCK, TRANSACTION, NEW_TRANSACTION, QUERY, CHILD, WAIT, ALLOCATE

	}

}
