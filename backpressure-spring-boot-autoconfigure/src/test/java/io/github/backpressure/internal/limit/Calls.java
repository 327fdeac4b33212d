package io.github.backpressure.internal.limit;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.function.IntToDoubleFunction;

/** Keeps a limit full of calls to a simulated service, on a virtual clock. */
final class Calls {

	static final long MS = 1_000_000;

	final AdaptiveLimit limit = new AdaptiveLimit();

	/** Each size that the limit has had. */
	final List<Integer> sizes = new ArrayList<>();

	/** The chance of a success, given the calls that the service is working on. */
	IntToDoubleFunction successRate = (callers) -> 1;

	/** The part of a success's time that a failure takes. */
	double failureTime = 1;

	/** Whether a failure is the service's refusal, or else an exception. */
	boolean refuses;

	int successes;

	int failures;

	long now;

	private final Random random;

	private final Queue<Running> running = new PriorityQueue<>(Comparator.comparingLong(Running::endsAt));

	private final int max;

	private int served;

	Calls(int max) {
		this(max, 1);
	}

	Calls(int max, long seed) {
		this.max = max;
		this.limit.setBaseline(8);
		this.random = new Random(seed * 0x9E3779B97F4A7C15L);
	}

	/** Keeps the limit full for a time, and returns how many calls ended. */
	int run(long millis, IntToDoubleFunction latencyMillis) {
		int before = this.successes + this.failures;
		for (long end = this.now + millis * MS; this.now < end;) {
			step(latencyMillis);
		}
		return this.successes + this.failures - before;
	}

	/**
	 * Keeps the limit full until so many more calls of about the given time have ended.
	 */
	void runCalls(int count, double millis) {
		for (int end = this.successes + this.failures + count; this.successes + this.failures < end;) {
			step((callers) -> millis * this.random.nextDouble(0.95, 1.05));
		}
	}

	/** Fills the limit, and goes on to the next end, or as long as a queue would wait. */
	private void step(IntToDoubleFunction latencyMillis) {
		while (this.running.size() < this.limit.sizeForStart(this.max, this.now)) {
			boolean succeeds = this.random.nextDouble() < this.successRate.applyAsDouble(this.served + 1);
			double millis = latencyMillis.applyAsDouble(this.running.size() + 1) * (succeeds ? 1 : this.failureTime);
			this.served += succeeds ? 1 : 0;
			this.running.add(new Running(this.limit.onStart(this.max, this.now), this.now, succeeds,
					this.now + (long) (millis * MS)));
		}
		if (this.sizes.isEmpty() || this.sizes.get(this.sizes.size() - 1) != size()) {
			this.sizes.add(size());
		}
		this.now = Math.min(this.now + 5 * MS, this.running.element().endsAt());
		if (this.running.element().endsAt() == this.now) {
			Running ended = this.running.remove();
			this.served -= ended.succeeds() ? 1 : 0;
			this.successes += ended.succeeds() ? 1 : 0;
			this.failures += ended.succeeds() ? 0 : 1;
			if (!ended.succeeds() && this.refuses) {
				this.limit.onRefusal(ended.call());
			}
			this.limit.onEnd(ended.call(), ended.succeeds(), this.now - ended.startedAt(), this.max, this.now);
		}
	}

	int size() {
		return this.limit.size(this.max);
	}

	private record Running(Call call, long startedAt, boolean succeeds, long endsAt) {

	}

}
