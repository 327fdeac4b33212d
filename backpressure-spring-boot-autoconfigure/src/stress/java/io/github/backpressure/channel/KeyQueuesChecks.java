package io.github.backpressure.channel;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.internal.engine.ModelChecker;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.internal.engine.ModelChecker.require;

/**
 * The table of keys, in a channel that starts no thread of its own. All items have one
 * key, and each is an amount, so a lost or repeated one shows in the sum.
 */
class KeyQueuesChecks {

	@Test
	void aKeyRunsOneItemAtATimeAndLosesNone() {
		check(Serial.class);
	}

	@Test
	void aMergeIsNeverLost() {
		check(Coalescing.class);
	}

	private static void check(Class<? extends OneKey> type) {
		ModelChecker.exploring(3, 60)
			.actorsPerThread(2)
			.actorsBefore(1)
			.actorsAfter(0)
			.verifier(EpsilonVerifier.class)
			.check(type);
	}

	public abstract static class OneKey {

		static final String KEY = "key";

		private static final QueueSettings SETTINGS = QueueSettings.elastic().maxConcurrency(2).build();

		private final AtomicInteger owed = new AtomicInteger();

		private final AtomicInteger running = new AtomicInteger();

		private final DefaultReceiver<Integer, Object> channel;

		private volatile Receipt<Integer, Object> latest;

		private volatile boolean overlapped;

		OneKey(ChannelBuilder<Integer, Object> builder) {
			this.channel = (DefaultReceiver<Integer, Object>) builder.settings(SETTINGS).buildReceiver();
			send();
		}

		@Operation
		public final void send() {
			this.owed.incrementAndGet();
			this.latest = this.channel.send(1);
		}

		@Operation
		public boolean receive() throws InterruptedException {
			return this.channel.receive(Duration.ZERO, (amount, attempt) -> {
				if (this.running.incrementAndGet() > 1) {
					this.overlapped = true;
				}
				this.owed.addAndGet(-amount);
				return this.running.decrementAndGet();
			});
		}

		@Operation
		public void cancel() {
			if (this.latest.cancel()) {
				this.owed.decrementAndGet();
			}
		}

		@Validate
		public void allIsDeliveredAndForgotten() throws InterruptedException {
			while (receive()) {
				// Drains the channel.
			}
			require(!this.overlapped, "two items of the key ran at once");
			require(this.owed.get() == 0, "an amount was lost or repeated");
			require(this.channel.queue().usage().used() == 0, "a slot is still in use");
			require(this.channel.context.keyQueues().find(KEY) == null, "the key still has a line");
		}

	}

	public static class Serial extends OneKey {

		public Serial() {
			super(new Channels().named("serial", Integer.class).serializeBy((amount) -> KEY));
		}

	}

	public static class Coalescing extends OneKey {

		public Coalescing() {
			super(new Channels().named("coalescing", Integer.class).coalesceBy((amount) -> KEY, Integer::sum));
		}

	}

}
