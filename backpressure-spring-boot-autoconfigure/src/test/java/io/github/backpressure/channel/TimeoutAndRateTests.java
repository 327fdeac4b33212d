package io.github.backpressure.channel;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Rate;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.executor.StoppedMachine;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.channel.TestChannels.outcomeOf;
import static org.assertj.core.api.Assertions.assertThat;

class TimeoutAndRateTests {

	@RegisterExtension
	final TestChannels channels = new TestChannels();

	private final StoppedMachine machine = new StoppedMachine();

	private ChannelBuilder<Update, String> builder(Consumer<QueueSettings.Builder> settings) {
		return this.channels.builder()
			.admission(Admission.builder(ResourceSampler.builder().machine(this.machine).build()).build())
			.transport(settings);
	}

	@Test
	void anItemEndsAtItsTimeoutButItsKeyWaitsUntilTheHandlerHasReturned() {
		Semaphore answer = new Semaphore(0);
		Channel<Update, String> channel = builder(
				(settings) -> settings.maxConcurrency(2).timeout(Duration.ofSeconds(1)))
			.serializeBy((item) -> item.text().charAt(0))
			.build((item, attempt) -> {
				this.channels.started.add(item.text());
				if (item.text().equals("a1")) {
					answer.acquireUninterruptibly();
				}
				return item.text();
			});
		Receipt<Update, String> hung = channel.send(Update.of("a1"));
		Receipt<Update, String> next = channel.send(Update.of("a2"));
		this.channels.awaitStarted("a1");
		this.machine.advance(Duration.ofSeconds(1));
		assertThat(outcomeOf(hung)).isEqualTo(Outcome.TIMED_OUT);
		assertThat(outcomeOf(channel.send(Update.of("b1")))).isEqualTo(Outcome.COMPLETED);
		assertThat(this.channels.started).containsExactly("a1", "b1");
		answer.release();
		assertThat(outcomeOf(next)).isEqualTo(Outcome.COMPLETED);
	}

	@Test
	void aTimeoutInterruptsAReceiversHandlerAndNotItsLoop() throws Exception {
		Receiver<Update, String> receiver = builder((settings) -> settings.timeout(Duration.ofSeconds(1)))
			.buildReceiver();
		Receipt<Update, String> hung = receiver.send(Update.of("a"));
		receiver.receive(Duration.ZERO, (item, attempt) -> {
			this.machine.advance(Duration.ofSeconds(1));
			return this.channels.held(item, attempt);
		});
		assertThat(Thread.interrupted()).isFalse();
		assertThat(outcomeOf(hung)).isEqualTo(Outcome.TIMED_OUT);
	}

	@Test
	void aTimeoutEndsEveryItemOfABatch() throws Exception {
		Receiver<Update, String> receiver = builder((settings) -> settings.timeout(Duration.ofSeconds(1)))
			.buildReceiver();
		for (int i = 0; i < 2000; i++) {
			receiver.send(Update.of("a"));
		}
		receiver.receiveBatch(2000, Duration.ZERO, (batch) -> {
			this.machine.advance(Duration.ofSeconds(1));
			this.channels.held(batch.get(0).item(), batch.get(0));
		});
		assertThat(Thread.interrupted()).isFalse();
		assertThat(receiver.queue().snapshot().count(Outcome.TIMED_OUT)).isEqualTo(2000);
	}

	@Test
	void eachItemOfABatchCountsTowardTheRate() throws Exception {
		Receiver<Update, String> receiver = builder((settings) -> settings.rate(Rate.parse("1/m"))).buildReceiver();
		receiver.send(Update.of("a"));
		receiver.send(Update.of("b"));
		BatchHandler<Update, String> handler = (batch) -> batch.forEach((delivery) -> delivery.succeed("done"));
		assertThat(receiver.receiveBatch(10, Duration.ZERO, handler)).isOne();
		assertThat(receiver.receiveBatch(10, Duration.ZERO, handler)).isZero();
		this.machine.advance(Duration.ofSeconds(61));
		assertThat(receiver.receiveBatch(10, Duration.ZERO, handler)).isOne();
	}

}
