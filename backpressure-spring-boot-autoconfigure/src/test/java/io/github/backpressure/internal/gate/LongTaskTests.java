package io.github.backpressure.internal.gate;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Fixture.Task;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.internal.gate.Fixture.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** A few tasks that never end leave the rest of a pool of threads to other work. */
class LongTaskTests {

	private static final TaskProfile JOB = new TaskProfile("job", 0, null);

	private static final TaskProfile MAIL = new TaskProfile("mail", 0, null);

	private final Fixture jvm = new Fixture();

	private List<Task> start(int count) {
		return Stream.generate(this.jvm::start).limit(count).toList();
	}

	@Test
	void otherMethodsPassLongComputations() {
		start(3);
		assertThat(this.jvm.gate.tryAcquire(MAIL)).isNull();
		this.jvm.look(1000);
		assertThat(this.jvm.gate.tryAcquire(JOB)).isNull();
		assertThat(this.jvm.gate.mayPassOver(JOB)).isTrue();
		assertThat(this.jvm.gate.tryAcquire(MAIL)).isNotNull();
	}

	@Test
	void oneMoreComputationStartsEveryHalfMinuteUpToTheBaseline() {
		start(3);
		for (int running = 3; running < 10; running++) {
			this.jvm.look(29_000);
			assertThat(this.jvm.tryStart()).isNull();
			this.jvm.look(1000);
			assertThat(this.jvm.tryStart() != null).isEqualTo(running < 8);
		}
	}

	@Test
	void otherMethodsUseTheConnectionThatLongHoldersLeave() {
		ConnectionPool pool = () -> 4;
		start(3).forEach((holder) -> holder.connect(pool));
		this.jvm.look(1000);
		for (int i = 0; i < 3; i++) {
			Task mail = this.jvm.start(this.jvm.gate, "mail");
			mail.connect(pool);
			assertThat(mail.isPaused()).isFalse();
			mail.end();
		}
	}

	@Test
	void garbageThatCollectionsHaveFreedIsNotCharged() {
		this.jvm.collect(100, true);
		List<Task> consumers = start(4);
		consumers.forEach((task) -> task.allocate(500).block());
		this.jvm.collect(100, false);
		consumers.forEach((task) -> task.allocate(10).block());
		assertThat(this.jvm.tryStart()).as("one more consumer").isNotNull();
		consumers.forEach(Task::pass);
		assertThat(consumers).noneMatch(Task::isPaused);
		assertThat(consumers).allMatch((task) -> task.permit.task.charged(Usage.Measure.BYTES) < 50 * MB);
	}

	@Test
	void largeTasksThatMeetAtABarrierWaitForOneSecondInAll() {
		CountDownLatch barrier = new CountDownLatch(1);
		List<Task> parts = Stream.generate(() -> this.jvm.startOn(waitingFor(barrier))).limit(6).toList();
		this.jvm.collect(100, true);
		parts.forEach((part) -> part.allocate(20).pass());
		assertThat(parts).filteredOn(Task::isPaused).hasSizeGreaterThan(3);
		parts.stream().filter((part) -> !part.isPaused()).toList().forEach(Task::block);
		this.jvm.look(1000);
		for (int i = 0; i < parts.size(); i++) {
			parts.stream().filter((part) -> !part.isPaused()).toList().forEach(Task::block);
		}
		assertThat(parts).noneMatch(Task::isPaused);
		barrier.countDown();
	}

	@Test
	void largePollersGoOnTogetherOnceOneHasLeftItsRoomUnused() {
		this.jvm.collect(100, true);
		List<Task> pollers = start(6);
		pollers.forEach((poller) -> poller.allocate(80).await(Wait.RESULT).pass());
		assertThat(pollers).filteredOn(Task::isPaused).hasSizeGreaterThan(3);
		for (int poll = 0; poll < 80; poll++) {
			List<Task> sleepers = pollers.stream().filter((poller) -> !poller.isPaused()).toList();
			sleepers.forEach(Task::block);
			this.jvm.look(100);
			sleepers.forEach((poller) -> poller.await(Wait.RESULT).pass());
		}
		assertThat(pollers).noneMatch(Task::isPaused);
	}

	@Test
	void partsThatAreHeldStartAtOnceWhenOthersHaveStoodAtABarrier() {
		CountDownLatch barrier = new CountDownLatch(1);
		Task first = this.jvm.startOn(waitingFor(barrier));
		Runnable close = first.connect(() -> 3);
		this.jvm.look(1000);
		close.run();
		first.end();
		Stream.generate(() -> this.jvm.startOn(waitingFor(barrier))).limit(2).toList().forEach(Task::block);
		assertThat(this.jvm.tryStart()).isNull();
		this.jvm.look(1000);
		for (int running = 2; running < 8; running++) {
			this.jvm.next = waitingFor(barrier);
			this.jvm.tryStart().block();
		}
		assertThat(this.jvm.tryStart()).as("beyond the baseline").isNull();
		barrier.countDown();
	}

	private static Thread waitingFor(CountDownLatch barrier) {
		Thread thread = new Thread(() -> Uninterruptibles.awaitUninterruptibly(barrier));
		thread.setDaemon(true);
		thread.start();
		await().pollInterval(Duration.ofMillis(2)).until(() -> thread.getState() == Thread.State.WAITING);
		return thread;
	}

}
