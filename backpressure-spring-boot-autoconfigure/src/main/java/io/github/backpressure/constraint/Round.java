package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * The tasks that started under one size of a {@link Window}. Guarded by that window.
 * <p>
 * The first tasks to end are the quick ones, so their mean would flatter any size. A
 * round therefore speaks only for a run of tasks, in order of starting, of which most
 * have ended, and counts the others at their age.
 */
final class Round {

	/** Waiting for more would let heavy tails set the pace. */
	private static final double MOST = 0.75;

	private static final int MAX_SEATS = 1024;

	/** So many windows of tasks without a verdict mean that the seated ones hang. */
	private static final int OVERRUN = 8;

	final int size;

	private final List<Seat> seats = new ArrayList<>();

	private long turnedAway;

	private int ended;

	private double endedLatencies;

	private int endedWhenDue;

	private boolean filled;

	Round(int size) {
		this.size = size;
	}

	/** Seats a task that is starting, if there is a seat left. */
	@Nullable Seat seat(long now) {
		if (this.seats.size() >= MAX_SEATS) {
			this.turnedAway++;
			return null;
		}
		Seat seat = new Seat(this, now);
		this.seats.add(seat);
		return seat;
	}

	void noteFilled() {
		this.filled = true;
	}

	/**
	 * Returns whether the size was ever reached. If not, it was not what set the pace.
	 */
	boolean wasFilled() {
		return this.filled;
	}

	boolean isOverrun() {
		return this.turnedAway > (long) OVERRUN * this.size;
	}

	int ended() {
		return this.ended;
	}

	/**
	 * Returns the mean log latency of the tasks that have ended, quick ones as they are.
	 */
	double meanOfEnded() {
		return this.endedLatencies / this.ended;
	}

	/** Returns whether enough has changed since it last said so to be worth a pass. */
	boolean hasNews() {
		boolean due = this.ended - this.endedWhenDue > this.ended / 10 || this.ended == this.seats.size();
		if (due) {
			this.endedWhenDue = this.ended;
		}
		return due;
	}

	/** Returns whether a sample is so many windows long, or as long as one can be. */
	boolean spans(Latencies sample, double windows) {
		return sample.count() >= Math.min(windows * this.size, MOST * MAX_SEATS);
	}

	Latencies latencies(long now) {
		int count = 0;
		int ended = 0;
		for (int i = 0; i < this.seats.size(); i++) {
			if (this.seats.get(i).hasEnded() && ++ended >= MOST * (i + 1)) {
				count = i + 1;
			}
		}
		if (count == 0) {
			return Latencies.NONE;
		}
		double sum = 0;
		double squares = 0;
		for (int i = 0; i < count; i++) {
			double latency = this.seats.get(i).latency(now);
			sum += latency;
			squares += latency * latency;
		}
		return new Latencies(count, sum / count, Math.max(0, squares - sum * sum / count), count - 1);
	}

	/** One task's place in a round. */
	static final class Seat {

		final Round round;

		private final long startedAt;

		private double latency = Double.NaN;

		private Seat(Round round, long startedAt) {
			this.round = round;
			this.startedAt = startedAt;
		}

		void end(long now) {
			this.latency = latency(now);
			this.round.ended++;
			this.round.endedLatencies += this.latency;
		}

		private boolean hasEnded() {
			return !Double.isNaN(this.latency);
		}

		private double latency(long now) {
			return hasEnded() ? this.latency : Math.log((double) Math.max(1, now - this.startedAt));
		}

	}

}
