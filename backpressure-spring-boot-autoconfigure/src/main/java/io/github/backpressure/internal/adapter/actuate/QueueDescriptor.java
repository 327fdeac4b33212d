package io.github.backpressure.internal.adapter.actuate;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.Hold;
import io.github.backpressure.KindRuns;
import io.github.backpressure.KindSnapshot;
import io.github.backpressure.Labelled;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Rate;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.RunningTask;
import io.github.backpressure.ShutdownReport;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * A {@link ManagedQueue} as the endpoint shows it. It holds only text, numbers and maps,
 * so that every JSON mapper writes it alike.
 */
public record QueueDescriptor(String type, String state, int capacity, int queued, int running, int threads,
		int peakQueued, long oldestAgeMillis, @Nullable HeldBy heldBy, long submitted, long blocked, int blockedNow,
		long blockedMillis, Map<String, Long> outcomes, Map<String, Long> refusals, long stuck,
		List<Running> oldestRunning, Map<String, Map<String, Long>> outcomesByKind, Map<String, Integer> runningByKind,
		Map<String, Runs> runsByKind, Map<String, Integer> blockedOn, int queuedCallers, Settings settings,
		@Nullable Gate admission, @Nullable LastShutdown lastShutdown,
		@Nullable Channel channel) implements OperationResponseBody {

	private static final int MAX_RUNNING_SHOWN = 10;

	static QueueDescriptor of(ManagedQueue source) {
		QueueSnapshot queue = source.snapshot();
		List<RunningTask> running = source.runningTasks();
		Map<String, Map<String, Long>> byKind = new LinkedHashMap<>();
		source.outcomesByKind()
			.forEach((kind, counts) -> byKind.put(kind,
					counts(counts.keySet().toArray(Outcome[]::new), (outcome) -> counts.getOrDefault(outcome, 0L))));
		Map<String, Integer> runningByKind = new TreeMap<>();
		running.forEach((task) -> runningByKind.merge(task.kind(), 1, Integer::sum));
		Map<String, Runs> runs = new TreeMap<>();
		source.runsByKind().forEach((kind, its) -> runs.put(kind, Runs.of(its)));
		QueueSettings settings = queue.settings();
		return new QueueDescriptor(settings.type().label(), queue.state().label(), settings.capacity(), queue.queued(),
				queue.running(), queue.threads(), queue.peakQueued(), queue.oldestAge().toMillis(),
				map(queue.heldBy(), HeldBy::of), queue.submitted(), queue.blocked(), queue.blockedNow(),
				queue.blockedTime().toMillis(), counts(Outcome.values(), queue::count),
				counts(RefusalReason.values(), queue::count), running.stream().filter(RunningTask::stuck).count(),
				running.stream().limit(MAX_RUNNING_SHOWN).map(Running::of).toList(), byKind, runningByKind, runs,
				source.blockedOn(), source.queuedCallers(), Settings.of(settings), map(queue.admission(), Gate::of),
				map(queue.lastShutdown(), LastShutdown::of),
				map(queue.channel(), (channel) -> Channel.of(queue, channel)));
	}

	private static <T extends Labelled> Map<String, Long> counts(T[] constants, ToLongFunction<T> count) {
		Map<String, Long> counts = new LinkedHashMap<>();
		for (T constant : constants) {
			counts.put(constant.label(), count.applyAsLong(constant));
		}
		return counts;
	}

	private static <T, R> @Nullable R map(@Nullable T value, Function<T, R> mapper) {
		return (value != null) ? mapper.apply(value) : null;
	}

	/** A {@link Hold}. */
	public record HeldBy(String resource, String rule, double load, double threshold, String since) {

		static HeldBy of(Hold hold) {
			return new HeldBy(hold.resource(), hold.rule(), hold.load(), hold.threshold(), hold.since().toString());
		}

	}

	/** A {@link RunningTask}. */
	public record Running(String kind, long ageMillis, boolean stuck) {

		static Running of(RunningTask task) {
			return new Running(task.kind(), task.age().toMillis(), task.stuck());
		}

	}

	/** A {@link KindRuns}. */
	public record Runs(double meanMillis, int recent, int recentFailures, Map<String, Long> failures,
			@Nullable String lastFailure) {

		static Runs of(KindRuns runs) {
			return new Runs(runs.meanRunTime().toNanos() / 1e6, runs.recent(), runs.recentFailures(), runs.failures(),
					runs.lastFailure());
		}

	}

	/** The rest of the {@link QueueSettings} in force. */
	public record Settings(int maxConcurrency, int minConcurrency, int baselineConcurrency, String overflow,
			long blockTimeoutMillis, String order, boolean virtualThreads, @Nullable Long deadlineMillis,
			@Nullable Long timeoutMillis, @Nullable String rate, Map<String, Double> thresholds, boolean observeOnly,
			String shutdownMode, long shutdownTimeoutMillis, @Nullable Integer perKeyMaxConcurrency,
			@Nullable String perKeyRate) {

		static Settings of(QueueSettings settings) {
			return new Settings(settings.maxConcurrency(), settings.minConcurrency(), settings.baselineConcurrency(),
					settings.overflow().label(), settings.blockTimeout().toMillis(), settings.order().label(),
					settings.virtualThreads(), map(settings.deadline(), Duration::toMillis),
					map(settings.timeout(), Duration::toMillis), map(settings.rate(), Rate::toString),
					settings.thresholds(), settings.observeOnly(), settings.shutdownMode().label(),
					settings.shutdownTimeout().toMillis(), settings.perKeyMaxConcurrency(),
					map(settings.perKeyRate(), Rate::toString));
		}

	}

	/** An {@link AdmissionSnapshot}. */
	public record Gate(String strategy, Map<String, Double> measured, Map<String, Double> predicted,
			Map<String, Kind> kinds, long wouldHaveHeld, int paused, long pausedMillis) {

		static Gate of(AdmissionSnapshot admission) {
			Map<String, Kind> kinds = new TreeMap<>();
			admission.kinds().forEach((name, kind) -> kinds.put(name, Kind.of(kind)));
			return new Gate(admission.strategy(), admission.measured(), admission.predicted(), kinds,
					admission.wouldHaveHeld(), admission.paused(), admission.pausedTime().toMillis());
		}

	}

	/** A {@link KindSnapshot}. */
	public record Kind(long samples, int running, double cpuShare, long heapBytes, double runTimeMillis, int window,
			long peakBytes, double unguardedShare) {

		static Kind of(KindSnapshot kind) {
			return new Kind(kind.samples(), kind.running(), kind.cpuShare(), kind.heapBytes(),
					kind.runTime().toNanos() / 1e6, kind.window(), kind.peakBytes(), kind.unguardedShare());
		}

	}

	/** What only a channel has. */
	public record Channel(String freshness, Map<String, Long> transport, Map<String, Long> domain) {

		static Channel of(QueueSnapshot queue, ChannelSnapshot channel) {
			Map<String, Long> transport = ChannelCounts.transport(queue);
			transport.put("peak", (long) queue.peakQueued());
			return new Channel(channel.freshness().label(), transport, ChannelCounts.domain(queue));
		}

	}

	/** A {@link ShutdownReport}. */
	public record LastShutdown(String mode, boolean complete, long elapsedMillis, long completed, long failed,
			long cancelled, long aborted, int stillRunning) {

		static LastShutdown of(ShutdownReport report) {
			return new LastShutdown(report.mode().label(), report.complete(), report.elapsed().toMillis(),
					report.completed(), report.failed(), report.cancelled(), report.aborted(), report.stillRunning());
		}

	}

}
