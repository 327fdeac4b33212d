package io.github.backpressure.bench.drawn;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Estimates how a fixed pool does on a list of jobs. It sizes runs and says where a sweep
 * begins; no reported figure comes from it.
 *
 * @param threads the size of the pool
 * @param seconds the time for all jobs
 * @param peak the largest share of the heap that the jobs hold together
 * @param peakIndex the job whose start reaches that peak
 */
record PoolModel(int threads, double seconds, double peak, int peakIndex) {

	static final List<Integer> SIZES = List.of(1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512,
			768, 1024);

	/** Rough CPU costs on a server core. What a job holds, the collector also copies. */
	private static final double MILLIS_A_GARBAGE_BYTE = 0.2e-6;

	private static final double MILLIS_A_HELD_BYTE = 0.8e-6;

	private static final double MILLIS_A_CALL = 0.05;

	private static final double MILLIS_A_WAIT = 0.02;

	/**
	 * Returns the smallest pool that fits the heap and is about as fast as any that does.
	 */
	static PoolModel best(Draw draw, List<Job> jobs) {
		PoolModel best = of(draw, jobs, 1);
		for (int threads : SIZES.subList(1, SIZES.size())) {
			PoolModel next = of(draw, jobs, threads);
			if (next.peak > draw.room()) {
				break;
			}
			best = (next.seconds < 0.95 * best.seconds) ? next : best;
		}
		return best;
	}

	static PoolModel of(Draw draw, List<Job> jobs, int threads) {
		int cores = Math.min(threads, Runtime.getRuntime().availableProcessors());
		double slowdown = (draw.shape() == Shape.DOWNSTREAM) ? draw.degradation().slowdown(threads, draw.bestCallers())
				: 1;
		Queue<Running> running = new PriorityQueue<>(Comparator.comparingDouble(Running::endMillis));
		double now = 0;
		double coresFreeAt = 0;
		double lastEnd = 0;
		double held = 0;
		double peak = 0;
		int peakIndex = 0;
		for (int i = 0; i < jobs.size(); i++) {
			if (running.size() == threads) {
				now = running.element().endMillis();
				held -= running.remove().held();
			}
			Job job = jobs.get(i);
			double cpuMillis = cpuMillis(draw, job);
			double waitMillis = (job.kind() == Job.Kind.COMPUTE) ? 0 : slowdown * draw.waits() * job.millis();
			coresFreeAt = Math.max(coresFreeAt, now) + cpuMillis / cores;
			Running started = new Running(Math.max(coresFreeAt, now + cpuMillis) + waitMillis,
					job.heapShare() * (1 - draw.garbage()));
			running.add(started);
			lastEnd = Math.max(lastEnd, started.endMillis());
			held += started.held();
			if (held > peak) {
				peak = held;
				peakIndex = i;
			}
		}
		return new PoolModel(threads, lastEnd / 1000, peak, peakIndex);
	}

	static double cpuMillis(Draw draw, Job job) {
		if (job.kind() == Job.Kind.COMPUTE) {
			return MILLIS_A_CALL + job.millis();
		}
		double millisAByte = draw.garbage() * MILLIS_A_GARBAGE_BYTE + (1 - draw.garbage()) * MILLIS_A_HELD_BYTE;
		return MILLIS_A_CALL + draw.waits() * MILLIS_A_WAIT + draw.bytes(job.heapShare()) * millisAByte;
	}

	private record Running(double endMillis, double held) {
	}

}
