package io.github.backpressure.channel;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.ShutdownMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.channel.TestChannels.outcomeOf;
import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class ReceiverTests {

	private static final Duration LONG = Duration.ofMinutes(1);

	@RegisterExtension
	final TestChannels rig = new TestChannels();

	/** Receives until the channel has finished, on a thread that is waiting on return. */
	private Thread startReceiving(Receiver<Update, String> receiver) {
		Thread thread = new Thread(() -> {
			try {
				while (!receiver.isFinished()) {
					receiver.receive(LONG, this.rig::held);
				}
			}
			catch (InterruptedException ex) {
				this.rig.started.add("interrupted");
			}
		});
		thread.start();
		eventually(() -> assertThat(thread.getState()).isEqualTo(Thread.State.TIMED_WAITING));
		return thread;
	}

	@Test
	void itemsWaitForTheirOwnerAndNoThreadStarts() throws Exception {
		Receiver<Update, String> receiver = this.rig.builder().buildReceiver();
		assertThat(receiver.receive(Duration.ofMillis(1), this.rig::held)).isFalse();
		receiver.send(Update.of("a"));
		assertThat(receiver.queue().snapshot().threads()).isZero();
		assertThat(receiver.receive(LONG, (item, attempt) -> Thread.currentThread().getName())).isTrue();
		assertThat(this.rig.completions.get(0).result()).contains(Thread.currentThread().getName());
		assertThat(receiver.queue().snapshot().peakQueued()).isOne();
	}

	@Test
	void batchHoldsOneItemOfEachKeyAndEachEndsByItself() throws Exception {
		Receiver<Update, String> receiver = this.rig.builder().serializeBy(Update::key).buildReceiver();
		List.of(Update.at("A", 1), Update.at("A", 2), Update.at("B", 1), Update.at("C", 1)).forEach(receiver::send);
		assertThat(receiver.receiveBatch(10, LONG, (batch) -> {
			batch.get(0).succeed("running " + receiver.queue().snapshot().running());
			batch.get(1).fail(new IllegalStateException("one"));
			throw new IllegalStateException("the rest");
		})).isEqualTo(3);
		assertThat(receiver.receiveBatch(10, LONG, (batch) -> {
		})).isOne();
		assertThat(this.rig.endings()).containsExactly("A1 completed", "B1 failed", "C1 failed", "A2 completed");
		assertThat(this.rig.completions.get(0).result()).contains("running 3");
	}

	@Test
	void concurrencyBoundsThePullersAndADrainLetsThemFinish() throws Exception {
		Receiver<Update, String> receiver = this.rig.builder().buildReceiver();
		List<Thread> threads = List.of(startReceiving(receiver), startReceiving(receiver));
		Stream.of("a", "b").map(Update::of).forEach(receiver::send);
		this.rig.awaitStarted("a");
		assertThat(receiver.receive(Duration.ofMillis(20), this.rig::held)).isFalse();
		this.rig.release();
		receiver.close();
		assertThat(this.rig.endings()).containsExactly("a completed", "b completed");
		eventually(() -> assertThat(threads).noneMatch(Thread::isAlive));
	}

	@Test
	void abortInterruptsTheOwnersThread() {
		Receiver<Update, String> receiver = this.rig.builder()
			.transport((settings) -> settings.shutdownMode(ShutdownMode.ABORT))
			.buildReceiver();
		Thread thread = startReceiving(receiver);
		Receipt<Update, String> receipt = receiver.send(Update.of("a"));
		this.rig.awaitStarted("a");
		receiver.close();
		assertThat(outcomeOf(receipt)).isEqualTo(Outcome.ABORTED);
		eventually(() -> assertThat(thread.isAlive()).isFalse());
	}

	@Test
	void pullPassesTheGate() throws Exception {
		Receiver<Update, String> receiver = this.rig.builder()
			.settings(QueueSettings.resourceConstraining().build())
			.buildReceiver();
		Stream.of("a", "b").map(Update::of).forEach(receiver::send);
		assertThat(receiver.receiveBatch(2, LONG, (batch) -> {
		})).isEqualTo(2);
		assertThat(Objects.requireNonNull(receiver.queue().snapshot().admission()).kinds().values()).singleElement()
			.satisfies((kind) -> assertThat(List.of(kind.samples(), (long) kind.running())).containsExactly(1L, 0L));
	}

}
