package io.github.backpressure.internal.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

import io.github.backpressure.Hold;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Rate;
import io.github.backpressure.internal.support.Holds;
import org.jspecify.annotations.Nullable;

/**
 * How many tasks of each key are running, and when its next one may start. Tasks without
 * a key count as one key, which has no limits.
 */
final class KeyLimits {

	/*
	 * This object's monitor is the backlog's lock. The methods that are not synchronized
	 * are for the backlog and its deques, which hold it.
	 *
	 * The deques set a key aside when they find it held, and are told whenever one of its
	 * tasks ends or its timer fires. A key is in the table only while it has a running
	 * task, a timer or an open request to the shared rate. Times are nanoseconds since
	 * `origin`, so they compare as plain numbers.
	 */

	static final String RETRY_AFTER = "retry-after";

	private static final String MAX_CONCURRENCY = "per-key.max-concurrency";

	private static final String RATE = "per-key.rate";

	private final Holds holds = new Holds();

	private final boolean fair;

	private final LongSupplier clock;

	private final long origin;

	private final @Nullable SharedRate shared;

	private final Predicate<@Nullable String> recheck;

	private final Runnable onFirstTimer;

	private Map<@Nullable String, Key> keys = new HashMap<>();

	private Queue<Timer> timers = new PriorityQueue<>();

	/** Stays set once a key could be held, so that no held key is overlooked. */
	private volatile boolean limiting;

	private boolean lifted;

	private int maxConcurrency = Integer.MAX_VALUE;

	private @Nullable Rate rate;

	/** Zero for no rate. */
	private long intervalNanos;

	/** The time of the last {@link #advance()}. */
	private long now;

	/** The rule that last held a key. */
	private @Nullable String rule;

	/**
	 * Creates a table without limits.
	 * @param recheck has the deques judge a key again, and returns whether it has entries
	 * @param onFirstTimer runs when a timer is set that is due before all others
	 */
	KeyLimits(QueueOrder order, LongSupplier clock, @Nullable SharedRate shared, Predicate<@Nullable String> recheck,
			Runnable onFirstTimer) {
		this.fair = order == QueueOrder.FAIR;
		this.clock = clock;
		this.origin = clock.getAsLong();
		this.shared = shared;
		this.recheck = recheck;
		this.onFirstTimer = onFirstTimer;
	}

	synchronized void configure(QueueSettings settings) {
		this.maxConcurrency = Objects.requireNonNullElse(settings.perKeyMaxConcurrency(), Integer.MAX_VALUE);
		this.rate = settings.perKeyRate();
		this.intervalNanos = RateLimiter.intervalOf(this.rate);
		if (settings.limitsKeys()) {
			this.limiting = true;
		}
		if (this.limiting) {
			this.keys.values().forEach((key) -> setTimer(key, this.now));
		}
	}

	/** Returns whether any key may be held. Needs no lock. */
	boolean isLimiting() {
		return this.limiting;
	}

	/** Returns whether a start of the entry has to be counted. Needs no lock. */
	boolean counts(Entry<?> entry) {
		return this.fair || (this.limiting && entry.profile.key() != null);
	}

	int running(@Nullable String name) {
		Key key = this.keys.get(name);
		return (key != null) ? key.running : 0;
	}

	/** Returns whether a key's next task may not start yet. */
	boolean holds(@Nullable String name) {
		if (!this.limiting || this.lifted || name == null) {
			return false;
		}
		if (running(name) >= this.maxConcurrency) {
			this.rule = MAX_CONCURRENCY;
			return true;
		}
		if (!isDue(name)) {
			this.rule = (this.intervalNanos != 0) ? RATE : RETRY_AFTER;
			return true;
		}
		return false;
	}

	/** With a shared rate, it asks for the reservation that the key lacks. */
	private boolean isDue(String name) {
		if (this.shared == null || this.rate == null) {
			Key key = this.keys.get(name);
			return key == null || dueAt(key) <= this.now;
		}
		Key key = this.keys.computeIfAbsent(name, Key::new);
		if (key.reservation == Reservation.NONE && dueAt(key) <= this.now) {
			this.shared.reserve(this.rate, this.intervalNanos, name,
					(reserved, nanos) -> onAnswer(key, reserved, nanos));
			key.reservation = Reservation.ASKED;
		}
		return key.reservation == Reservation.MADE && dueAt(key) <= this.now;
	}

	private synchronized void onAnswer(Key key, boolean reserved, long nanos) {
		postpone(key, nanos);
		key.reservation = reserved ? Reservation.MADE : Reservation.NONE;
	}

	private long dueAt(Key key) {
		return Math.max(key.scheduledAt + this.intervalNanos, key.notBefore);
	}

	/** Lets no task of a key start for so many nanoseconds. */
	synchronized void postpone(String name, long nanos) {
		this.limiting = true;
		postpone(this.keys.computeIfAbsent(name, Key::new), nanos);
	}

	private void postpone(Key key, long nanos) {
		key.notBefore = Math.max(key.notBefore, this.clock.getAsLong() - this.origin + nanos);
		setTimer(key, dueAt(key));
	}

	/** Returns whether an entry's key has as many running tasks as it may. */
	synchronized boolean isAtMaxConcurrency(Entry<?> entry) {
		return entry.profile.key() != null && running(entry.profile.key()) >= this.maxConcurrency;
	}

	/** Returns whether an entry may start but for its key's concurrency. */
	synchronized boolean isDue(Entry<?> entry) {
		advance();
		String name = entry.profile.key();
		return name == null || isDue(name);
	}

	/** Holds no key from now on, so that all entries can be taken out. */
	void lift() {
		this.lifted = true;
	}

	boolean isLifted() {
		return this.lifted;
	}

	/** Counts a start, and returns what to {@link #release}. Throws before any change. */
	synchronized Key start(Entry<?> entry) {
		Key key = this.keys.computeIfAbsent(entry.profile.key(), Key::new);
		if (this.intervalNanos != 0 && key.name != null) {
			long scheduledAt = RateLimiter.scheduledTime(this.now, this.now - key.scheduledAt - this.intervalNanos);
			setTimer(key, scheduledAt + this.intervalNanos);
			key.scheduledAt = scheduledAt;
			key.reservation = Reservation.NONE;
		}
		key.running++;
		return key;
	}

	/** Counts the end of a task. Needs no memory. */
	synchronized void release(Key key) {
		key.running--;
		var unused = this.recheck.test(key.name);
		forgetIfIdle(key);
	}

	private void forgetIfIdle(Key key) {
		if (key.running == 0 && key.timer == null && key.reservation != Reservation.ASKED) {
			this.keys.remove(key.name);
		}
	}

	private void setTimer(Key key, long at) {
		Timer timer = new Timer(key, at);
		this.timers.add(timer);
		key.timer = timer;
		if (timer.equals(this.timers.peek())) {
			this.onFirstTimer.run();
		}
	}

	/** Reads the clock, and fires the timers that are due. */
	void advance() {
		this.now = this.clock.getAsLong() - this.origin;
		for (Timer timer; (timer = this.timers.peek()) != null && timer.at() <= this.now; this.timers.remove()) {
			if (timer.equals(timer.key().timer)) {
				fire(timer.key());
			}
		}
	}

	private void fire(Key key) {
		boolean waiting = this.recheck.test(key.name);
		if (dueAt(key) > this.now) {
			setTimer(key, dueAt(key));
		}
		else if (waiting) {
			// Its next start continues its schedule, and uses its reservation.
			setTimer(key, this.now + WatchdogTimer.SLOW_NANOS);
		}
		else {
			key.timer = null;
			forgetIfIdle(key);
		}
	}

	/** Forgets idle keys, and returns whether any are left to forget. */
	synchronized boolean tick() {
		if (this.timers.isEmpty()) {
			return false;
		}
		advance();
		if (this.keys.isEmpty()) {
			// Neither collection ever shrinks its array.
			this.keys = new HashMap<>();
			this.timers = new PriorityQueue<>();
		}
		return true;
	}

	/** Notes that all queued work is held, and returns how soon to look again. */
	synchronized long noteHold() {
		Timer first = this.timers.peek();
		long nanos = Math.min((first != null) ? first.at() - this.now : Long.MAX_VALUE, WatchdogTimer.STEADY_NANOS);
		if (this.rule != null) {
			this.holds.note("per-key", this.rule, 1, 1, nanos, this.clock.getAsLong());
		}
		return nanos;
	}

	/** Returns the hold, if the keys' limits have lately held all work. Needs no lock. */
	@Nullable Hold hold() {
		return this.limiting ? this.holds.current(this.clock.getAsLong()) : null;
	}

	/** The state of one key. */
	static final class Key {

		private final @Nullable String name;

		private int running;

		/** The scheduled time of its last start. At first it is long past. */
		private long scheduledAt = Long.MIN_VALUE / 2;

		private long notBefore;

		private Reservation reservation = Reservation.NONE;

		/** The latest that was set. Earlier ones do nothing. */
		private @Nullable Timer timer;

		private Key(@Nullable String name) {
			this.name = name;
		}

	}

	private record Timer(Key key, long at) implements Comparable<Timer> {

		@Override
		public int compareTo(Timer other) {
			return Long.compare(this.at, other.at);
		}

	}

}
