package io.github.backpressure.internal.gate;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Fixture.Task;
import io.github.backpressure.internal.gate.Usage.Measure;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.internal.gate.Fixture.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** When a checkpoint pauses a task, with 800 MB of room for tasks. */
class CheckpointTests {

	private final Fixture jvm = new Fixture();

	/** Runs a task that receives rows, and then builds something 20 times their size. */
	private void teachExport(double rowsMegabytes) {
		for (int i = 0; i < 3; i++) {
			receive(rowsMegabytes).allocate(20 * rowsMegabytes).end();
		}
	}

	private Task receive(double megabytes) {
		return this.jvm.start().await(Wait.RESULT).allocate(megabytes).pass();
	}

	@Test
	void asManyWokenTasksGoOnAsThereAreCoresAndBeforeANewOne() {
		List<Task> tasks = wakeFour();
		assertThat(tasks).map(Task::isPaused).containsExactly(false, false, true, true);
		assertThat(this.jvm.tryStart()).isNull();
		assertThat(this.jvm.gate.hold().resource()).isEqualTo("cpu");
		tasks.get(0).await(Wait.REPLY);
		assertThat(tasks).map(Task::isPaused).containsExactly(false, false, false, true);
		tasks.get(1).block();
		assertThat(tasks.get(3).isPaused()).isFalse();
	}

	@Test
	void whatTheGateAllocatesToResumeOthersIsNotAResult() {
		Task first = wakeFour().get(0);
		this.jvm.litters = first;
		first.await(Wait.CALL);
		this.jvm.litters = null;
		long before = first.permit.task.heap.allocated();
		first.pass();
		assertThat(first.permit.task.heap.allocated()).isEqualTo(before);
	}

	@Test
	void aTaskThatQueuesToBePausedDoesNotCountAsRunning() throws InterruptedException {
		Task late = this.jvm.start().await(Wait.REPLY);
		wakeFour();
		Budget budget = this.jvm.gates.shared.budget();
		Thread thread = new Thread(late::pass);
		synchronized (budget) {
			thread.start();
			await().until(() -> thread.getState() == Thread.State.BLOCKED);
			assertThat(budget.ledger.usage().get(Measure.MILLICORES)).isEqualTo(2000);
		}
		thread.join();
		assertThat(late.isPaused()).isTrue();
	}

	/** Of these tasks, two get the cores and two are paused. */
	private List<Task> wakeFour() {
		teachExport(0.1);
		List<Task> tasks = Stream.generate(() -> this.jvm.start().await(Wait.REPLY)).limit(4).toList();
		this.jvm.look(50);
		tasks.forEach(Task::pass);
		return tasks;
	}

	@Test
	void aTaskKeepsItsCoreAcrossAShortWait() {
		teachExport(0.1);
		List<Task> tasks = Stream.generate(() -> this.jvm.start().await(Wait.REPLY)).limit(4).toList();
		this.jvm.look(2);
		tasks.forEach(Task::pass);
		assertThat(tasks).noneMatch(Task::isPaused);
		assertThat(this.jvm.tryStart()).isNull();
	}

	@Test
	void onlyTheBaselineOfTasksGrowPastTheirPeak() {
		teachPages(1, 0.1);
		List<Task> readers = Stream.generate(() -> read(this.jvm.start(), 3)).limit(80).toList();
		assertThat(readers).noneMatch(Task::isPaused);
		assertThat(read(this.jvm.start(), 2).isPaused()).isTrue();
	}

	@Test
	void asManyTasksGrowAsFitAtTheirPeak() {
		teachPages(4, 1.5);
		List<Task> readers = Stream.generate(() -> read(this.jvm.start(), 3)).limit(90).toList();
		Task next = read(this.jvm.start(), 2);
		assertThat(next.isPaused()).isFalse();
		next.end();
		IntStream.range(0, 20).forEach((i) -> read(this.jvm.start(), 3));
		assertThat(read(this.jvm.start(), 2).isPaused()).isTrue();
		assertThat(readers).noneMatch(Task::isPaused);
	}

	@Test
	void tasksPastTheStageInWhichTheirKindGrowsHoldBackNoReader() {
		teachPages(1, 6);
		List<Task> holders = Stream.generate(() -> read(this.jvm.start(), 3)).limit(110).toList();
		Task next = read(this.jvm.start(), 2);
		assertThat(next.isPaused()).isTrue();
		holders.forEach((task) -> task.pass().await(Wait.REPLY).pass().await(Wait.REPLY));
		assertThat(next.isPaused()).isFalse();
	}

	@Test
	void aTaskThatBeginsARemoteCallNoLongerCountsAsBlocked() {
		Task task = this.jvm.start().block();
		task.permit.beginRemoteCall();
		assertThat(task.permit.task.state).isEqualTo(TaskState.RUNNING);
	}

	@Test
	void withinTheBaselineARemoteCallThatIsAwaitedWithATimeoutIsNotPaused() {
		CountDownLatch answer = new CountDownLatch(1);
		Thread blocked = new Thread(new FutureTask<>(() -> answer.await(1, TimeUnit.MINUTES)));
		blocked.start();
		await().until(() -> blocked.getState() == Thread.State.TIMED_WAITING);
		Task task = this.jvm.startOn(blocked);
		RemoteCall call = task.permit.beginRemoteCall();
		task.block();
		this.jvm.start().allocate(700).pass();
		assertThat(call.receive(200 * MB, false)).isZero();
		IntStream.range(0, 7).forEach((i) -> this.jvm.start());
		assertThat(call.receive(100 * MB, false)).isPositive();
		answer.countDown();
	}

	@Test
	void theEndOfAPauseWakesARemoteCall() {
		teachExport(0.1);
		Task large = receive(400);
		Task task = this.jvm.start();
		RemoteCall call = task.permit.beginRemoteCall();
		task.block();
		assertThat(call.receive(300 * Fixture.MB, false)).isPositive();
		CompletableFuture<Boolean> resumption = call.resumption();
		assertThat(resumption).isNotDone();
		large.end();
		assertThat(resumption).isDone();
		assertThat(call.receive(0, false)).isZero();
	}

	/** Runs one task that reads such pages, among many that read next to nothing. */
	private void teachPages(int pages, double megabytes) {
		for (int i = 0; i < 500; i++) {
			Task task = read(this.jvm.start(), 0.01);
			IntStream.range(0, (i == 2) ? pages : 0).forEach((page) -> read(task.pass(), megabytes));
			task.pass().end();
		}
	}

	/** Leaves a task in the middle of a response, unless it is paused before. */
	private Task read(Task task, double megabytes) {
		task.await(Wait.REPLY).pass().allocate(megabytes).await(Wait.STREAM).pass();
		return task.await(Wait.STREAM);
	}

	@Test
	void checkpointsThatNeedNotWaitTakeNoSharedLock() {
		teachExport(0.1);
		ConnectionPool pool = () -> 10;
		Task task = this.jvm.start();
		task.connect(pool).run();
		synchronized (this.jvm.gates.shared.budget()) {
			assertThat(CompletableFuture.runAsync(() -> {
				Runnable release = task.connect(pool);
				task.await(Wait.RESULT).allocate(0.01).pass().pass();
				release.run();
			})).succeedsWithin(Duration.ofSeconds(30));
		}
		assertThat(task.isPaused()).isFalse();
	}

	@Test
	void outliersTakeTurnsWhileSmallTasksPass() {
		teachExport(0.1);
		Task first = receive(15);
		Task second = receive(14);
		Task small = receive(0.1);
		assertThat(List.of(first, second, small)).map(Task::isPaused).containsExactly(false, true, false);
		small.end();
		first.allocate(300).block();
		assertThat(second.isPaused()).as("while the first waits for a moment").isTrue();
		first.end();
		assertThat(second.isPaused()).isFalse();
	}

	@Test
	void outliersTakeTurnsInsideTransactionsToo() {
		teachExport(0.1);
		ConnectionPool pool = () -> 10;
		List<Task> tasks = Stream.generate(() -> {
			Task task = this.jvm.start();
			task.connect(pool);
			return task.await(Wait.RESULT).allocate(15).pass();
		}).limit(3).toList();
		assertThat(tasks).map(Task::isPaused).containsExactly(false, true, true);
	}

	@Test
	void theFirstTasksOfAKindTakeTurnsIfTheirInputsAreLarge() {
		List<Task> tasks = Stream.generate(() -> receive(30)).limit(3).toList();
		this.jvm.look(5000);
		assertThat(tasks).map(Task::isPaused).containsExactly(false, true, true);
	}

	@Test
	void asManyLargeTasksGoOnAsTheirInputsSayWillFit() {
		teachExport(15);
		List<Task> tasks = Stream.generate(() -> receive(15).block()).limit(2).toList();
		assertThat(tasks).noneMatch(Task::isPaused);
		assertThat(this.jvm.tryStart()).isNull();
		assertThat(this.jvm.gate.hold().rule()).isEqualTo("heap");
	}

	@Test
	void theTaskThatHoldsMostGoesOnWhateverItHolds() {
		teachExport(0.1);
		Task smaller = this.jvm.start();
		Task larger = this.jvm.start();
		larger.allocate(600).pass();
		smaller.allocate(300).pass();
		assertThat(smaller.isPaused()).isTrue();
		assertThat(larger.allocate(50).pass().isPaused()).isFalse();
	}

	@Test
	void anotherGoesOnOnceTheLargestSeemsToWaitForIt() {
		teachExport(0.1);
		Task larger = receive(15).allocate(100).pass();
		Task smaller = receive(10);
		larger.block();
		this.jvm.look(900);
		assertThat(smaller.isPaused()).isTrue();
		this.jvm.look(200);
		assertThat(smaller.isPaused()).isFalse();
	}

	@Test
	void oneThatWouldFillTheHeapWaitsLongerForAStuckTask() {
		teachExport(0.1);
		receive(15).allocate(700).block();
		Task smaller = receive(14);
		this.jvm.look(29_000);
		assertThat(smaller.isPaused()).isTrue();
		this.jvm.look(2000);
		assertThat(smaller.isPaused()).isFalse();
	}

	@Test
	void aPauseEndsHalfwayToATimeout() {
		teachExport(0.1);
		receive(15);
		Task task = this.jvm.start();
		task.permit.limitPauses(Duration.ofSeconds(4));
		task.await(Wait.RESULT).allocate(14).pass();
		this.jvm.look(1900);
		assertThat(task.isPaused()).isTrue();
		this.jvm.look(200);
		assertThat(task.isPaused()).isFalse();
	}

	@Test
	void aTaskWithAConnectionAndLittleLeftToAllocateIsNotPaused() {
		ConnectionPool pool = () -> 10;
		for (int i = 0; i < 2; i++) {
			Task task = this.jvm.start();
			task.connect(pool);
			task.await(Wait.RESULT).pass().end();
		}
		this.jvm.start(this.jvm.gate, "large").allocate(900).block();
		Task task = this.jvm.start();
		task.connect(pool);
		assertThat(task.await(Wait.RESULT).pass().isPaused()).isFalse();
		assertThat(this.jvm.start().await(Wait.RESULT).pass().isPaused()).as("one without").isTrue();
	}

	@Test
	void resultsThatArriveDuringAGuardedWaitAreReservedFor() {
		for (int i = 0; i < 2; i++) {
			receive(180).end();
		}
		int started = 0;
		for (Task task = this.jvm.tryStart(); task != null; task = this.jvm.tryStart()) {
			task.await(Wait.RESULT);
			started++;
		}
		assertThat(started).isEqualTo(4);
	}

	@Test
	void anObservingQueuePausesNothing() {
		Gate observer = this.jvm.gate("observer", QueueSettings.resourceConstraining().observeOnly(true));
		this.jvm.start(observer, "job").allocate(900).pass();
		assertThat(this.jvm.start(observer, "job").allocate(800).pass().isPaused()).isFalse();
	}

	@Test
	void virtualThreadsAreChargedWhatTheProcessAllocates() {
		this.jvm.virtual = true;
		teachExport(0.1);
		Task first = receive(15).await(Wait.STREAM);
		assertThat(receive(14).isPaused()).isTrue();
		first.pass().allocate(300).end();
		assertThat(this.jvm.job().peakBytes()).isEqualTo(315 * MB);
	}

	@Test
	void theSnapshotShowsPausesAndHowMuchWaitingIsUnguarded() {
		Task half = this.jvm.start().await(Wait.REPLY);
		this.jvm.look(100);
		half.pass();
		this.jvm.look(100);
		half.allocate(1).end();
		assertThat(this.jvm.job().unguardedShare()).isEqualTo(0.5);
		Task first = receive(400);
		receive(300);
		assertThat(this.jvm.look(250).paused()).isOne();
		first.end();
		assertThat(this.jvm.look(0).paused()).isZero();
		assertThat(this.jvm.look(0).pausedTime()).hasMillis(250);
	}

}
