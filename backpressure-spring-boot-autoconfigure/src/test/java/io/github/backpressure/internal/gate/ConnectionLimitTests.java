package io.github.backpressure.internal.gate;

import java.util.List;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Fixture.Task;

import static org.assertj.core.api.Assertions.assertThat;

/** Who gets the connections of a pool of five, of which tasks may hold four. */
class ConnectionLimitTests {

	private final Fixture jvm = new Fixture();

	private final ConnectionPool pool = () -> 5;

	private List<Task> holders(ConnectionPool pool, int count) {
		List<Task> tasks = Stream.generate(this.jvm::start).limit(count).toList();
		tasks.forEach((task) -> task.connect(pool));
		return tasks;
	}

	@Test
	void tasksGetConnectionsInOrderAndNoneStartsOnlyToQueue() {
		Runnable close = this.jvm.start().connect(this.pool);
		List<Task> tasks = holders(this.pool, 5);
		assertThat(tasks).map(Task::isPaused).containsExactly(false, false, false, true, true);
		assertThat(this.jvm.tryStart()).isNull();
		assertThat(this.jvm.gate.hold().resource()).isEqualTo("connections");
		assertThat(this.jvm.look(0).measured()).containsEntry("connections", 0.8);
		close.run();
		assertThat(tasks).map(Task::isPaused).containsExactly(false, false, false, false, true);
		tasks.get(0).end();
		assertThat(tasks.get(4).isPaused()).as("after a task ended without closing").isFalse();
	}

	@Test
	void aHolderNeverWaitsForTheShare() {
		List<Task> tasks = holders(this.pool, 4);
		tasks.forEach((task) -> task.connect(this.pool));
		assertThat(tasks).noneMatch(Task::isPaused);
	}

	@Test
	void aKindThatNestsDeeplyLeavesThePoolEnoughForOneTaskToEnd() {
		Task first = holders(this.pool, 1).get(0);
		first.connect(this.pool);
		first.connect(this.pool);
		first.end();
		assertThat(holders(this.pool, 3)).map(Task::isPaused).containsExactly(false, false, true);
	}

	@Test
	void whenNothingMovesOneMoreGoesOnEachSecondButTheLastConnectionIsKept() {
		List<Task> waiting = holders(() -> 15, 15).subList(12, 15);
		for (int second = 0; second < 4; second++) {
			assertThat(waiting).filteredOn(Task::isPaused).hasSize(Math.max(1, 3 - second));
			this.jvm.look(1000);
		}
	}

	@Test
	void holdersOfTwoPoolsThatWaitForEachOtherGoOnAtOnce() {
		ConnectionPool other = () -> 10;
		ConnectionPool one = () -> 10;
		List<Task> first = holders(one, 8);
		List<Task> second = holders(other, 8);
		first.forEach((task) -> task.connect(other));
		assertThat(first).allMatch(Task::isPaused);
		second.forEach((task) -> task.connect(one));
		assertThat(Stream.concat(first.stream(), second.stream())).anyMatch((task) -> !task.isPaused());
	}

	@Test
	void aWaitThatStandsStillEndsAtThePoolsTimeout() {
		Task waiting = holders(this.pool, 5).get(4);
		this.jvm.look(29_000);
		assertThat(waiting.isPaused()).isTrue();
		this.jvm.look(1000);
		assertThat(waiting.isPaused()).isFalse();
	}

	@Test
	void aChildGoesFirst() {
		List<Task> tasks = holders(this.pool, 5);
		Task child = this.jvm.start();
		child.permit.task.generation = 1;
		child.connect(this.pool);
		tasks.get(0).end();
		assertThat(List.of(child, tasks.get(4))).map(Task::isPaused).containsExactly(false, true);
	}

	@Test
	void noMoreTasksStartThanTheShareServes() {
		Task first = holders(this.pool, 1).get(0);
		this.jvm.look(100);
		first.end();
		holders(this.pool, 3).forEach((task) -> task.await(Wait.RESULT));
		this.jvm.tryStart().await(Wait.REPLY);
		assertThat(this.jvm.tryStart()).isNull();
		assertThat(this.jvm.gate.hold().rule()).isEqualTo("connections");
	}

	@Test
	void aTaskThatHoldsMuchHeapGoesFirst() {
		List<Task> tasks = holders(this.pool, 5);
		Task large = this.jvm.start().allocate(300);
		large.connect(this.pool);
		tasks.get(0).end();
		assertThat(List.of(large, tasks.get(4))).map(Task::isPaused).containsExactly(false, true);
	}

	@Test
	void aLargeTaskPassesTheShareAtOnceIfTheHoldersWaitForItsHeap() {
		ConnectionPool pool = () -> 3;
		List<Task> holders = holders(pool, 2);
		Task large = this.jvm.start().allocate(700).pass();
		holders.forEach((holder) -> holder.await(Wait.RESULT).allocate(50).pass());
		assertThat(holders).allMatch(Task::isPaused);
		large.connect(pool);
		assertThat(large.isPaused()).isFalse();
	}

	@Test
	void aSmallHolderThatWentOnWithoutRoomIsJudgedOnceItsConnectionIsClosed() {
		Stream.of(0.1, 0.1, 200.0, 0.1, 0.1, 0.1).forEach((megabytes) -> this.jvm.start().allocate(megabytes).end());
		Task holder = this.jvm.start();
		Runnable close = holder.connect(this.pool);
		holder.await(Wait.RESULT);
		this.jvm.start(this.jvm.gate, "large").allocate(780).pass();
		assertThat(holder.allocate(5).pass().isPaused()).isFalse();
		close.run();
		assertThat(holder.pass().isPaused()).isTrue();
	}

	@Test
	void aPausedHolderGoesOnWhenLargerTasksWaitForItsConnection() {
		assertThat(holderBehindWaiters(() -> 2).isPaused()).isFalse();
	}

	@Test
	void aPausedHolderWaitsWhileAnotherCanStillFreeAConnection() {
		ConnectionPool pool = () -> 3;
		holders(pool, 1).get(0).await(Wait.RESULT);
		Task holder = holderBehindWaiters(pool);
		this.jvm.look(900);
		assertThat(holder.isPaused()).isTrue();
	}

	/** Returns a task with the pool's last connection, whose next step does not fit. */
	private Task holderBehindWaiters(ConnectionPool pool) {
		this.jvm.collect(300, true);
		for (int i = 0; i < 2; i++) {
			this.jvm.start().await(Wait.RESULT).allocate(1).pass().allocate(25).end();
		}
		Task holder = holders(pool, 1).get(0).await(Wait.RESULT);
		Stream.of(60, 55, 50, 45, 40, 35).forEach((megabytes) -> this.jvm.start().allocate(megabytes).connect(pool));
		return holder.allocate(30).pass();
	}

	@Test
	void aPoolOfUnknownSizeHasNoLimitAndOneOfOneServesATask() {
		assertThat(holders(() -> 0, 20)).noneMatch(Task::isPaused);
		assertThat(holders(() -> 1, 2)).map(Task::isPaused).containsExactly(false, true);
	}

}
