package io.github.backpressure.queue;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.SynchronousQueue;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.LoadAware;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.queue.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/** What the gate holds, and for how long an item counts as running. */
class GateTests {

	@RegisterExtension
	final Rig rig = new Rig();

	@Test
	void heldHeadIsVisibleAndRemovableButNotHandedOut() {
		ResourceConstrainingQueue<String> queue = this.rig.switched().build();
		this.rig.shut();
		queue.addAll(List.of("a", "b", "c", "d"));
		assertThat(queue.poll()).isNull();
		assertThatExceptionOfType(NoSuchElementException.class).isThrownBy(queue::remove);
		assertThat(queue.heldBy()).extracting("resource", "load", "threshold").containsExactly("db", 1.0, 0.5);
		assertThat(queue.element()).isEqualTo("a");
		assertThat(queue.remove("a")).isTrue();
		assertThat(queue.removeIf("c"::equals)).isTrue();
		assertThat(queue).containsExactly("b", "d");
		queue.clear();
		assertThat(queue).isEmpty();
		assertThat(queue.heldBy()).isNull();
	}

	@Test
	void itemThatWouldFitWaitsBehindOneThatDoesNot() throws Exception {
		BlockingQueue<Object> queue = this.rig.switched().build();
		this.rig.allows = (profile) -> profile.load() == null;
		Query heavy = new Query(0.9);
		queue.addAll(List.of(heavy, "light"));
		Future<Object> taken = this.rig.start(queue::take);
		this.rig.awaitParked(1);
		assertThat(queue).hasSize(2);
		queue.remove(heavy);
		assertThat(taken.get()).isEqualTo("light");
	}

	@Test
	void itemThatOvertakesAtTheLastMomentIsJudgedToo() {
		Query urgent = new Query(0.9);
		Comparator<Object> queriesFirst = Comparator.comparing((item) -> !(item instanceof Query));
		BlockingQueue<Object> queue = this.rig.switched().build(new PriorityBlockingQueue<>(2, queriesFirst) {

			@Override
			public Object poll() {
				if (!contains(urgent)) {
					add(urgent);
				}
				return super.poll();
			}

		});
		this.rig.allows = (profile) -> profile.load() == null;
		queue.addAll(List.of("light", 1));
		assertThat(queue.poll()).isNull();
		assertThat(queue).hasSize(3).startsWith(urgent);
		assertThat(this.rig.running()).isZero();
	}

	@Test
	void itemRunsUntilItsThreadAsksAgainOrSaysThatItIsDone() {
		ResourceConstrainingQueue<String> queue = this.rig.switched().build();
		queue.addAll(List.of("a", "b"));
		queue.remove();
		queue.remove();
		assertThat(this.rig.running()).isOne();
		queue.finish();
		queue.finish();
		assertThat(queue.admission().kinds().get(String.class.getName())).extracting("samples", "running")
			.containsExactly(2L, 0);
	}

	@Test
	void finishedItemMakesRoomForAWaitingConsumer() throws Exception {
		ResourceConstrainingQueue<String> queue = this.rig.switched().minConcurrency(1).build();
		this.rig.shut();
		queue.addAll(List.of("a", "b"));
		assertThat(queue.take()).isEqualTo("a");
		Future<String> next = this.rig.start(queue::take);
		this.rig.awaitParked(1);
		assertThat(queue).containsExactly("b");
		queue.finish();
		assertThat(next.get()).isEqualTo("b");
	}

	@Test
	void permitOfAThreadThatEndedIsReclaimedByAConsumerOrASample() throws Exception {
		ResourceConstrainingQueue<String> queue = this.rig.switched().minConcurrency(1).build();
		this.rig.shut();
		queue.addAll(List.of("a", "b"));
		for (String item : List.of("a", "b")) {
			assertThat(this.rig.start(queue::poll).get()).isEqualTo(item);
			await().until(() -> this.rig.threads.stream().noneMatch(Thread::isAlive));
		}
		assertThat(this.rig.running()).isOne();
		this.rig.sampler.sample();
		assertThat(this.rig.running()).isZero();
	}

	@Test
	void permitDoesNotOutliveItsQueue() {
		takeFromAQueueAndForgetIt();
		assertThat(this.rig.running()).isOne();
		await().until(() -> {
			System.gc();
			this.rig.sampler.sample();
			return this.rig.running() == 0;
		});
	}

	private void takeFromAQueueAndForgetIt() {
		BlockingQueue<String> queue = this.rig.switched().build();
		queue.add("a");
		queue.remove();
	}

	@Test
	void newThresholdsApplyTogetherOrNotAtAll() throws Exception {
		Rig rig = new Rig(0.7);
		ResourceConstrainingQueue<String> queue = rig.predictive().threshold("DB", 0.5).minConcurrency(0).build();
		queue.add("a");
		Future<String> taken = this.rig.start(queue::take);
		await().until(() -> queue.heldBy() != null);
		assertThatExceptionOfType(InvalidSettingException.class)
			.isThrownBy(() -> queue.setThresholds(Map.of("db", 0.9, "heap", 80.0)))
			.withMessageContaining("thresholds.heap");
		assertThat(queue.thresholds()).isEqualTo(Map.of("db", 0.5));
		queue.setThresholds(Map.of("Db", 0.9));
		assertThat(taken.get()).isEqualTo("a");
	}

	@Test
	void runOfTinyItemsHoldsAPermitAndEndsWithNewSettings() {
		Rig rig = new Rig(0.7);
		ResourceConstrainingQueue<Object> queue = rig.predictive().minConcurrency(0).build();
		beginRun(queue);
		assertThat(rig.running()).isOne();
		queue.setThresholds(Map.of("db", 0.5));
		queue.add("tiny");
		assertThat(queue.poll()).isNull();
		assertThat(rig.running()).isZero();
	}

	@Test
	void runOfTinyItemsDoesNotCarryAHeavyOneThrough() {
		ResourceConstrainingQueue<Object> queue = this.rig.predictive().build();
		beginRun(queue);
		queue.add(new Query(0.5));
		queue.remove();
		assertThat(this.rig.tracker.running()).singleElement()
			.satisfies((task) -> assertThat(task.profile().kind()).isEqualTo(Query.class.getName()));
	}

	/** Passes items until two in a row have gone unmeasured. */
	private static void beginRun(ResourceConstrainingQueue<Object> queue) {
		for (long before = -1, unmeasured = 0; unmeasured < 2;) {
			for (int i = 0; i < 10; i++) {
				queue.add("tiny");
				queue.remove();
			}
			long samples = queue.admission().kinds().get(String.class.getName()).samples();
			unmeasured = (samples == before) ? unmeasured + 1 : 0;
			before = samples;
		}
	}

	@Test
	void itemThatCannotStateItsLoadDoesNotBlockTheQueue() {
		BlockingQueue<Query> queue = this.rig.switched().build();
		queue.add(new Query(90));
		assertThat(queue.poll()).isEqualTo(new Query(90));
	}

	@Test
	void queueThatCannotWorkIsRefusedWithTheCause() {
		assertThatIllegalArgumentException().isThrownBy(() -> this.rig.predictive().threshold("bd", 0.5).build())
			.withMessageContainingAll("thresholds.bd", "no monitor reports", "db");
		assertThatIllegalArgumentException().isThrownBy(() -> this.rig.predictive().build(new SynchronousQueue<>()))
			.withMessageContaining("no head to judge");
	}

	private record Query(double db) implements LoadAware {

		@Override
		public Load load() {
			return Load.NONE.with("db", this.db);
		}

	}

}
