package io.github.backpressure.channel;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.channel.Model.End;
import io.github.backpressure.channel.Model.Held;
import io.github.backpressure.executor.TestExecutors;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Plays seeded scripts on a channel and on its {@link Model}. Pulling makes the channel
 * deterministic, and steps taken inside a handler happen while its item runs.
 */
class ModelTests {

	private static final int SEEDS = Integer.getInteger("model.seeds", 4);

	@Test
	void everyCombinationOfPoliciesAgreesWithTheModelAndLosesNoEffect() throws InterruptedException {
		Set<Outcome> seen = new HashSet<>();
		int seed = 0;
		for (Mix mix : Mix.all(Overflow.REJECT, Overflow.DROP_NEWEST, Overflow.DROP_OLDEST)) {
			for (int round = 0; round < SEEDS; round++) {
				new Script(mix, seed++).play().forEach((end) -> seen.add(end.outcome()));
			}
		}
		assertThat(seen).as("outcomes that the scripts reached")
			.hasSize(Outcome.values().length - 3)
			.doesNotContain(Outcome.EXPIRED, Outcome.ABORTED, Outcome.TIMED_OUT);
	}

	private static final class Script {

		private final List<Receipt<Update, String>> receipts = new ArrayList<>();

		private final List<Completion<Update, String>> completions = new CopyOnWriteArrayList<>();

		private final List<Update> expectedRuns = new ArrayList<>();

		private final List<Update> runs = new ArrayList<>();

		private final AtomicLong head = new AtomicLong(Long.MIN_VALUE);

		private final String description;

		private final Random random;

		private final Model model;

		private final Receiver<Update, String> channel;

		Script(Mix mix, int seed) {
			this.description = mix + ", seed " + seed;
			this.random = new Random(seed * 0x9E3779B97F4A7C15L);
			int capacity = 2 + this.random.nextInt(8);
			this.model = new Model(mix, capacity);
			this.channel = mix
				.apply(new Channels().named("model", Update.class, String.class), this.head, Duration.ofDays(1))
				.transport((settings) -> settings.capacity(capacity)
					.maxConcurrency(capacity)
					.shutdownMode(ShutdownMode.CANCEL))
				.onCompletion(this.completions::add)
				.buildReceiver();
		}

		Collection<End> play() throws InterruptedException {
			while (this.receipts.size() < 120) {
				step(0);
				assertThat(this.channel.queue().usage().used()).as(this.description).isEqualTo(this.model.size());
			}
			this.model.close();
			this.channel.close();
			assertThat(this.runs).as(this.description).isEqualTo(this.expectedRuns);
			Map<Integer, End> ends = ends();
			assertThat(ends).as(this.description).isEqualTo(this.model.ends);
			assertThat(ends.values()
				.stream()
				.filter((end) -> end.outcome() != Outcome.COALESCED)
				.flatMap((end) -> end.item().effects().stream())
				.map(Integer::valueOf)
				.sorted()
				.toList()).as("each effect in one final completion: %s", this.description)
				.isEqualTo(IntStream.range(0, this.receipts.size()).boxed().toList());
			TestExecutors.assertBalanced(this.channel.queue().snapshot());
			return ends.values();
		}

		private void step(int depth) throws InterruptedException {
			int index = this.receipts.size();
			long revision = index / 12L + this.random.nextInt(3);
			int choice = this.random.nextInt(20);
			if (choice < 11 || index == 0) {
				Update item = new Update("k" + this.random.nextInt(4), revision, List.of(String.valueOf(index)));
				this.model.send(index, item);
				this.receipts.add(this.channel.send(item));
			}
			else if (choice == 11) {
				this.head.accumulateAndGet(revision - 1, Math::max);
				this.model.publish(revision - 1);
				this.channel.publish(revision - 1);
			}
			else if (choice == 12) {
				int target = Math.max(0, index - 1 - this.random.nextInt(6));
				this.model.cancel(target);
				this.receipts.get(target).cancel();
			}
			else if (depth < 2) {
				receive(depth);
			}
		}

		private void receive(int depth) throws InterruptedException {
			Optional<Held> expected = this.model.start();
			expected.ifPresent((held) -> this.expectedRuns.add(held.item));
			boolean fails = this.random.nextInt(3) == 0;
			this.channel.receive(Duration.ZERO, (item, attempt) -> {
				this.runs.add(item);
				for (int steps = this.random.nextInt(4); steps > 0; steps--) {
					step(depth + 1);
				}
				if (fails) {
					throw new IllegalStateException("as scripted");
				}
				return item.text();
			});
			expected.ifPresent((held) -> this.model.finish(held, fails));
		}

		private Map<Integer, End> ends() {
			List<Long> ids = this.receipts.stream().map(Receipt::id).toList();
			return this.completions.stream().collect(Collectors.toMap((done) -> ids.indexOf(done.id()), (done) -> {
				long pointsAt = (done.outcome() instanceof Ending.Coalesced<Update, String> merged) ? merged.into().id()
						: (done.outcome() instanceof Ending.Duplicate<Update, String> same) ? same.original().id() : -1;
				return new End(done.outcome().countedAs(), done.item(), done.attempts(), ids.indexOf(pointsAt));
			}));
		}

	}

}
