package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.constraint.Round.Seat;
import io.github.backpressure.constraint.Search.Evidence;
import org.jspecify.annotations.Nullable;

/**
 * How many tasks of one kind may run at once. It {@link Climb climbs} while more of them
 * get more done, and then {@link Hover hovers}, which keeps a dependency that slows under
 * load from being flooded.
 */
final class Window {

	static final int MIN_SIZE = 2;

	private static final int INITIAL = 16;

	/** A task that started in an emptier window says nothing about its size. */
	private static final double NEARLY_FULL = 0.85;

	private static final int MIN_SAMPLE = 3;

	/** The weight that earlier rounds keep in the estimate of noise. */
	private static final double NOISE_MEMORY = 0.8;

	/**
	 * Tasks that have never ended give no evidence, and might otherwise wait for ever.
	 */
	private static final long BLIND_PATIENCE = TimeUnit.SECONDS.toNanos(2);

	private volatile int size = INITIAL;

	/** Null until the first move. Written under this object's lock. */
	private volatile @Nullable Search search;

	/** Guarded by this, as are the fields below. */
	private Round round = new Round(INITIAL);

	private Round previous = this.round;

	private Latencies earlier = Latencies.NONE;

	private boolean anyFinished;

	private boolean held;

	private long heldSince;

	int size() {
		return this.size;
	}

	/** Notes that the window has held a task back. */
	synchronized void held(int max, long now) {
		this.round.noteFilled();
		if (this.search == null) {
			leaveTheStart(max, now);
		}
		if (!this.held) {
			this.held = true;
			this.heldSince = now;
		}
		else if (!this.anyFinished && now - this.heldSince >= BLIND_PATIENCE) {
			this.heldSince = now;
			this.size = 2 * Math.min(this.size, Integer.MAX_VALUE / 2);
		}
	}

	/** Returns the seat of a task that starts among so many of its kind, if it tells. */
	@Nullable Seat started(int concurrency, int max, long now) {
		// The first round is the base for comparison, so it takes whatever comes.
		if (this.search != null && concurrency < NEARLY_FULL * Math.min(max, this.size)) {
			return null;
		}
		synchronized (this) {
			if (this.round.isOverrun()) {
				beginRound(max);
			}
			if (concurrency >= this.round.size) {
				this.round.noteFilled();
			}
			return this.round.seat(now);
		}
	}

	/** Takes a task that has ended, and moves if that settles the round. */
	synchronized void finished(@Nullable Seat seat, int max, long now) {
		this.anyFinished = true;
		if (seat != null) {
			seat.end(now);
		}
		Search search = this.search;
		if (search == null) {
			leaveTheStart(max, now);
		}
		else if (seat != null && seat.round == this.round && this.round.hasNews()) {
			judge(search, max, now);
		}
	}

	/** The first move is up whatever is measured, so it waits for little. */
	private void leaveTheStart(int max, long now) {
		if (this.round.wasFilled() && this.round.ended() > 0) {
			double latency = this.round.meanOfEnded();
			if (this.round.ended() >= MIN_SAMPLE || latency > Math.log((double) Climb.DOUBLING_TIME)) {
				move(new Climb(Climb.leap(this.size, latency), Latencies.NONE, this.round.latencies(now)), max);
			}
		}
	}

	private void judge(Search search, int max, long now) {
		Latencies latest = this.round.latencies(now);
		Latencies before = this.previous.latencies(now);
		if (latest.count() < MIN_SAMPLE || before.count() == 0) {
			return;
		}
		Latencies earlier = this.earlier.faded(NOISE_MEMORY).plus(before);
		double step = Math.log((double) this.round.size / this.previous.size);
		Search next = search
			.next(new Evidence(this.round, latest, before, step, earlier.plus(latest).deviation(), max));
		if (next != null && this.round.wasFilled()) {
			this.earlier = earlier;
			move(next, max);
		}
		else if (next != null) {
			beginRound(max);
		}
	}

	private void move(Search search, int max) {
		this.size = (int) Math.max(MIN_SIZE, Math.round(search.size()));
		this.search = search;
		this.previous = this.round;
		beginRound(max);
	}

	private void beginRound(int max) {
		this.round = new Round(Math.min(max, this.size));
	}

}
