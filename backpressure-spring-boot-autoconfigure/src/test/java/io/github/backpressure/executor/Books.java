package io.github.backpressure.executor;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Rate;
import io.github.backpressure.Refusal;
import io.github.backpressure.ShutdownMode;

import static io.github.backpressure.executor.TestExecutors.assertBalanced;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What the tasks and futures of a {@link Storm} saw, to hold against the executor's
 * counts.
 */
final class Books {

	private final Queue<Witness> witnesses = new ConcurrentLinkedQueue<>();

	private final AtomicLong clock = new AtomicLong();

	private final AtomicInteger running = new AtomicInteger();

	private final AtomicInteger mostRunning = new AtomicInteger();

	private final long createdAt = System.nanoTime();

	void add(Witness witness) {
		this.witnesses.add(witness);
	}

	long tick() {
		return this.clock.incrementAndGet();
	}

	void enter() {
		this.mostRunning.accumulateAndGet(this.running.incrementAndGet(), Math::max);
	}

	void leave() {
		this.running.decrementAndGet();
	}

	void audit(Scenario scenario, QueueSnapshot snapshot) {
		assertBalanced(snapshot);
		assertThat(snapshot.queued() + snapshot.running()).as("work left").isZero();
		assertThat(snapshot.submitted()).as("submitted").isEqualTo(this.witnesses.size());
		assertThat(count((task) -> task.runs.get() + (task.handedBack ? 1 : 0) > 1))
			.as("tasks that ran twice, or ran and were handed back")
			.isZero();
		assertThat(this.mostRunning).as("most running").hasValueLessThanOrEqualTo(scenario.settings().maxConcurrency());
		assertThat(mostHeld()).as("most slots held").isLessThanOrEqualTo(scenario.mostSlots());
		assertThat(
				count((task) -> task.beganInterrupted && task.future != null && outcomeOf(task) == Outcome.COMPLETED))
			.as("tasks that got another's interrupt")
			.isZero();
		Rate rate = scenario.settings().rate();
		if (rate != null) {
			assertThat(count((task) -> task.runs.get() > 0)).as("starts")
				.isLessThanOrEqualTo(1 + rate.starts() * (System.nanoTime() - this.createdAt) / 1_000_000_000);
		}
		auditOutcomes(scenario, snapshot);
	}

	private int mostHeld() {
		int[] changes = new int[(int) tick()];
		for (Witness task : this.witnesses) {
			if (task.acceptedAt < task.endedAt) {
				changes[(int) task.acceptedAt]++;
				changes[(int) task.endedAt]--;
			}
		}
		Arrays.parallelPrefix(changes, Integer::sum);
		return Arrays.stream(changes).max().orElseThrow();
	}

	/** What the futures do not account for must be the tasks that have none. */
	private void auditOutcomes(Scenario scenario, QueueSnapshot snapshot) {
		Map<Outcome, Long> rest = new EnumMap<>(snapshot.outcomes());
		for (Witness task : this.witnesses) {
			if (task.rejected || task.future != null) {
				rest.merge(outcomeOf(task), -1L, Long::sum);
			}
		}
		long ran = count((task) -> isPlain(task) && task.runs.get() == 1);
		long unrun = count((task) -> isPlain(task) && task.runs.get() == 0);
		long ended = rest.remove(Outcome.COMPLETED) + rest.remove(Outcome.FAILED) + rest.remove(Outcome.TIMED_OUT);
		if (scenario.aborts()) {
			assertThat(ended).as("plain tasks that ended").isBetween(0L, ran);
			assertThat(rest.remove(Outcome.ABORTED)).as("plain tasks aborted").isEqualTo(ran + unrun - ended);
		}
		else {
			assertThat(ended).as("plain tasks that ended").isEqualTo(ran);
			long cancelled = scenario.closesBy(ShutdownMode.CANCEL) ? rest.remove(Outcome.CANCELLED) : 0;
			assertThat(unrun).as("plain tasks that never ran").isEqualTo(cancelled);
		}
		assertThat(rest).allSatisfy((outcome, surplus) -> assertThat(surplus).as("surplus of %s", outcome).isZero());
		if (scenario.stop() == Scenario.Stop.SHUTDOWN_NOW) {
			assertThat(count((task) -> isPlain(task) && task.handedBack)).as("plain tasks handed back")
				.isEqualTo(unrun);
		}
	}

	private static boolean isPlain(Witness task) {
		return !task.rejected && task.future == null;
	}

	private static Outcome outcomeOf(Witness task) {
		Outcome outcome = task.rejected ? Outcome.REJECTED : outcomeOf(task.future);
		if (outcome != Outcome.CANCELLED && outcome != Outcome.ABORTED && outcome != Outcome.TIMED_OUT) {
			int runs = (outcome == Outcome.COMPLETED || outcome == Outcome.FAILED) ? 1 : 0;
			assertThat(task.runs.get()).as("runs of a task that was %s", outcome).isEqualTo(runs);
		}
		return outcome;
	}

	private static Outcome outcomeOf(Future<?> future) {
		try {
			future.get(0, TimeUnit.SECONDS);
			return Outcome.COMPLETED;
		}
		catch (CancellationException ex) {
			return Outcome.CANCELLED;
		}
		catch (ExecutionException ex) {
			return Refusal.find(ex)
				.map((refusal) -> Outcome.valueOf(refusal.getReason().name()))
				.orElse((ex.getCause() instanceof TimeoutException) ? Outcome.TIMED_OUT : Outcome.FAILED);
		}
		catch (InterruptedException | TimeoutException ex) {
			throw new AssertionError("A future has not ended", ex);
		}
	}

	private long count(Predicate<Witness> test) {
		return this.witnesses.stream().filter(test).count();
	}

}
