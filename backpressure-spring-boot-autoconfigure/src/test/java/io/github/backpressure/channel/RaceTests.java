package io.github.backpressure.channel;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.channel.Mix.Keys;
import io.github.backpressure.executor.TestExecutors;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Seeded senders race workers, each other and a shutdown, under every combination of
 * policies.
 */
class RaceTests {

	private static final int SENDERS = 3;

	private static final int SENDS = Integer.getInteger("race.sends", 200);

	private static final int KEYS = 3;

	@Test
	void noEffectIsLostOrRepeatedAndEachKeyKeepsItsOrder() throws InterruptedException {
		int seed = Integer.getInteger("race.seed", 0);
		for (Mix mix : Mix.all(Overflow.REJECT, Overflow.BLOCK, Overflow.DROP_OLDEST)) {
			new Race(mix, seed++).run();
		}
	}

	private static final class Race {

		private final Queue<Completion<Update, String>> completions = new ConcurrentLinkedQueue<>();

		private final Queue<Receipt<Update, String>> receipts = new ConcurrentLinkedQueue<>();

		private final Queue<String> faults = new ConcurrentLinkedQueue<>();

		private final Set<String> runningKeys = ConcurrentHashMap.newKeySet();

		private final AtomicLong head = new AtomicLong();

		private final Mix mix;

		private final int seed;

		private final Channel<Update, String> channel;

		private final List<Thread> threads = new ArrayList<>();

		Race(Mix mix, int seed) {
			this.mix = mix;
			this.seed = seed;
			Random random = new Random(seed * 0x9E3779B97F4A7C15L);
			ChannelBuilder<Update, String> builder = mix
				.apply(new Channels().named("race", Update.class, String.class), this.head, Duration.ofNanos(50_000))
				.transport((settings) -> settings.capacity(4 + random.nextInt(40))
					.maxConcurrency(1 + random.nextInt(4))
					.deadline((random.nextInt(4) == 0) ? Duration.ofMillis(1) : null)
					.shutdownMode(List.of(ShutdownMode.values()).get(random.nextInt(3))))
				.onCompletion(this.completions::add);
			this.channel = (random.nextInt(3) > 0) ? builder.build(this::handle) : pulled(builder.buildReceiver());
		}

		private Channel<Update, String> pulled(Receiver<Update, String> receiver) {
			for (int i = 0; i < 2; i++) {
				this.threads.add(new Thread(() -> {
					try {
						while (!receiver.isFinished()) {
							receiver.receive(Duration.ofMinutes(1), this::handle);
						}
					}
					catch (InterruptedException ex) {
						// An abort has reached this thread.
					}
				}));
			}
			return receiver;
		}

		private String handle(Update item, Attempt attempt) {
			if (!this.runningKeys.add(item.key()) && this.mix.keys() != Keys.NONE) {
				this.faults.add(item.key() + " ran twice at once");
			}
			int luck = Math.floorMod(item.text().hashCode() + attempt.number(), 8);
			if (luck == 0) {
				Thread.yield();
			}
			this.runningKeys.remove(item.key());
			if (luck < 2) {
				throw new IllegalStateException("by luck");
			}
			return item.text();
		}

		private void send(int sender) {
			Random random = new Random(this.seed * 31L + sender);
			for (int i = 0; i < SENDS; i++) {
				long revision = i / 20L + random.nextInt(3);
				Receipt<Update, String> receipt = this.channel.send(
						new Update("k" + random.nextInt(KEYS), revision, List.of(String.valueOf(sender * SENDS + i))));
				this.receipts.add(receipt);
				switch (random.nextInt(24)) {
					case 0 -> receipt.cancel();
					case 1 -> this.channel.publish(this.head.accumulateAndGet(revision - 2, Math::max));
					case 2, 3 -> Thread.yield();
					default -> {
					}
				}
			}
		}

		void run() throws InterruptedException {
			IntStream.range(1, SENDERS).forEach((sender) -> this.threads.add(new Thread(() -> send(sender))));
			this.threads.forEach(Thread::start);
			send(0);
			this.channel.close();
			for (Thread thread : this.threads) {
				thread.join(30_000);
			}
			String race = this.mix + ", seed " + this.seed;
			QueueSnapshot snapshot = this.channel.queue().snapshot();
			assertThat(Objects.requireNonNull(snapshot.lastShutdown()).complete()).as("%s: %s", race, snapshot)
				.isTrue();
			assertThat(this.faults).as(race).isEmpty();
			assertThat(this.receipts).as(race)
				.hasSize(SENDERS * SENDS)
				.allMatch((receipt) -> receipt.completion().isDone());
			assertThat(effects((outcome) -> outcome != Outcome.COALESCED, (key) -> true).sorted().toArray()).as(race)
				.isEqualTo(IntStream.range(0, SENDERS * SENDS).toArray());
			TestExecutors.assertBalanced(snapshot);
			for (Outcome outcome : Outcome.values()) {
				assertThat(this.completions.stream().filter((done) -> done.outcome().countedAs() == outcome).count())
					.as("%s in %s", outcome, race)
					.isEqualTo(snapshot.count(outcome));
			}
			for (int i = 0; i < KEYS * SENDERS && this.mix.keys() != Keys.NONE; i++) {
				int sender = i / KEYS;
				assertThat(effects(Outcome.COMPLETED::equals, ("k" + i % KEYS)::equals)
					.filter((effect) -> effect / SENDS == sender)
					.toArray()).as(race).isSorted();
			}
		}

		private IntStream effects(Predicate<Outcome> outcome, Predicate<String> key) {
			return this.completions.stream()
				.filter((done) -> outcome.test(done.outcome().countedAs()) && key.test(done.item().key()))
				.flatMap((done) -> done.item().effects().stream())
				.mapToInt(Integer::parseInt);
		}

	}

}
