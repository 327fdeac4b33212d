package io.github.backpressure.internal.engine;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicReference;

import org.jspecify.annotations.Nullable;

/** Finds out whether a parked thread waits for a given task's result. */
final class WaitGraph {

	/*
	 * A thread in CompletableFuture.get or join parks on a node in that future's stack of
	 * dependents. Every other node names the future that it completes. So the thread
	 * waits for a task if its node can be reached from the task's future, which covers
	 * dependent stages and allOf alike. Being parked on some future proves nothing:
	 * HttpClient.send is.
	 *
	 * The JDK has no API for that graph, but its nodes are serializable, and an
	 * ObjectOutputStream shows each object that it is about to write. Fields come in a
	 * fixed order: a node's `next` first, and its `dep` before any other future. If a JDK
	 * changes this, waits go unproved; the bound then holds, and the stall is reported.
	 */

	private WaitGraph() {
	}

	/**
	 * Returns whether a thread's wait depends on a task.
	 * @param blocker what the thread is parked on
	 * @param task a future, or a task that was given to {@code execute}
	 */
	static boolean dependsOn(Object blocker, Object task) {
		if (blocker == task || !isNode(blocker)) {
			// A FutureTask parks its waiters on itself.
			return blocker == task;
		}
		Deque<CompletableFuture<?>> pending = new ArrayDeque<>();
		Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
		addFirstFuture(isNode(task) ? fieldsOf(task) : List.of(task), pending, seen);
		for (CompletableFuture<?> future; (future = pending.poll()) != null;) {
			for (Object node = topNode(future); node != null && seen.add(node);) {
				if (node == blocker) {
					return true;
				}
				List<Object> fields = fieldsOf(node);
				node = (!fields.isEmpty() && isNode(fields.get(0))) ? fields.get(0) : null;
				if (node != null && fields.stream().allMatch(WaitGraph::isNode)) {
					// The second source of a two-way stage: its last field is the stage's
					// node in the first source's stack, whose neighbours do not count.
					node = (fields.size() > 1) ? node : null;
					fields = fieldsOf(fields.get(fields.size() - 1));
				}
				addFirstFuture(fields, pending, seen);
			}
		}
		return false;
	}

	/** Returns whether a task is a stage that another future has triggered. */
	static boolean isDependentStage(Object task) {
		// The tasks of supplyAsync and runAsync are the direct subclasses.
		return isNode(task) && task.getClass().getSuperclass() != ForkJoinTask.class;
	}

	private static boolean isNode(Object object) {
		return object instanceof CompletableFuture.AsynchronousCompletionTask && object instanceof ForkJoinTask;
	}

	private static void addFirstFuture(List<Object> fields, Deque<CompletableFuture<?>> pending, Set<Object> seen) {
		for (Object field : fields) {
			if (field instanceof CompletableFuture<?> future) {
				if (seen.add(future)) {
					pending.add(future);
				}
				return;
			}
		}
	}

	/** Returns a future's top node, by pushing a probe that an executor is shown. */
	private static @Nullable Object topNode(CompletableFuture<?> future) {
		if (future.isDone() || future.getNumberOfDependents() == 0) {
			return null;
		}
		CompletableFuture<@Nullable Void> trigger = new CompletableFuture<>();
		AtomicReference<@Nullable Object> below = new AtomicReference<>();
		var unused = future.runAfterEitherAsync(trigger, () -> {
		}, (probe) -> {
			fieldsOf(probe).stream().limit(1).filter(WaitGraph::isNode).forEach(below::set);
			// Running the node takes it off the stack again.
			probe.run();
		});
		trigger.complete(null);
		return below.get();
	}

	/** Returns the objects that a node's fields refer to, in their serial order. */
	private static List<Object> fieldsOf(Object node) {
		try (FieldCollector collector = new FieldCollector(node)) {
			collector.writeObject(node);
			return collector.fields;
		}
		catch (IOException ex) {
			return List.of();
		}
	}

	/** Notes what one object refers to, and follows none of it. */
	private static final class FieldCollector extends ObjectOutputStream {

		private final List<Object> fields = new ArrayList<>();

		private final Object root;

		FieldCollector(Object root) throws IOException {
			super(OutputStream.nullOutputStream());
			this.root = root;
			enableReplaceObject(true);
		}

		@Override
		protected @Nullable Object replaceObject(Object object) {
			if (object == this.root) {
				return object;
			}
			this.fields.add(object);
			return null;
		}

	}

}
