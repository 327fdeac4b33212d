package io.github.backpressure.internal.gate;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;

import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Fixture.Task;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class BackstopTests {

	private final Fixture jvm = new Fixture();

	@Test
	void passingATaskThatWaitsForASemaphoreCountsAsADeadlock() {
		Semaphore semaphore = new Semaphore(0);
		boolean deadlocked = passesAsDeadlock(semaphore::acquireUninterruptibly);
		semaphore.release();
		assertThat(deadlocked).isTrue();
	}

	@Test
	void contentionForAMonitorIsNoDeadlock() {
		Object monitor = new Object();
		synchronized (monitor) {
			assertThat(passesAsDeadlock(() -> {
				synchronized (monitor) {
					monitor.notifyAll();
				}
			})).isFalse();
		}
	}

	@Test
	void contentionForAnExclusiveLockIsNoDeadlock() {
		ReentrantLock lock = new ReentrantLock();
		lock.lock();
		try {
			assertThat(passesAsDeadlock(lock::lock)).isFalse();
		}
		finally {
			lock.unlock();
		}
	}

	@Test
	void lockThatAPausedThreadTakesWhileItPollsGivesNoPriority() {
		assertThat(inherits(null)).as("awake").isFalse();
		assertThat(inherits(1L)).as("parked only after the look").isFalse();
		assertThat(inherits(0L)).as("parked throughout").isTrue();
	}

	/** Shows a paused task as the owner of a lock, at a look at the time 0. */
	private static boolean inherits(Long parkedAt) {
		Fixture jvm = new Fixture();
		MeteredTask task = jvm.start().permit.task;
		task.move(TaskState.PAUSED, 0);
		task.inGate = true;
		task.parkedAt = parkedAt;
		PriorityInheritance.apply(Map.of(-1L, task.thread.getId()), List.of(task), 0, 1);
		return task.inherits(1);
	}

	/** Lets a task pass a larger one that is in the given wait. */
	private boolean passesAsDeadlock(Runnable wait) {
		Thread thread = new Thread(wait);
		thread.setDaemon(true);
		thread.start();
		await().until(() -> thread.getState() != Thread.State.RUNNABLE);
		this.jvm.collect(300, true);
		this.jvm.startOn(thread).allocate(250).pass().block();
		Task next = this.jvm.start().await(Wait.RESULT).allocate(50).pass();
		assertThat(next.isPaused()).isFalse();
		return next.permit.task.queue.deadlockedAt != null;
	}

}
