package io.github.backpressure.channel;

import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

import io.github.backpressure.Freshness;
import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.dispatch.QueueBuilder;
import io.github.backpressure.internal.engine.Dispatcher;
import io.github.backpressure.internal.engine.EntryOwner;
import org.jspecify.annotations.Nullable;

/**
 * Gives a channel its domain policy. Each policy is a separate choice, and those that
 * contradict each other are refused when the channel is built.
 * <p>
 * The functions may be called from several threads at once, and never under a lock. Keys
 * and identities must be immutable and not null.
 *
 * @param <T> the type of the items
 * @param <R> the type of the results, as far as it is known yet
 */
public final class ChannelBuilder<T, R extends @Nullable Object> extends QueueBuilder<ChannelBuilder<T, R>> {

	private final String name;

	private final Consumer<ManagedQueue> registrar;

	private @Nullable Function<? super T, ?> coalesceKey;

	private @Nullable BinaryOperator<T> merge;

	private @Nullable Function<? super T, ?> serialKey;

	private @Nullable Function<? super T, ?> identity;

	private @Nullable ToLongFunction<? super T> revision;

	private @Nullable Freshness freshness;

	private @Nullable Predicate<? super T> staleWhen;

	private @Nullable BiPredicate<? super T, ? super T> supersedes;

	private @Nullable RetryPolicy<? super T> retry;

	private @Nullable Consumer<?> callback;

	ChannelBuilder(String name, Consumer<ManagedQueue> registrar) {
		super(name, QueueSettings.elastic().maxConcurrency(1).overflow(Overflow.REJECT).build());
		this.name = name;
		this.registrar = registrar;
	}

	/**
	 * Replaces all transport settings, the concurrency of 1 too; {@link #transport}
	 * changes only some.
	 * @throws InvalidSettingException if one does not suit a channel
	 */
	@Override
	public ChannelBuilder<T, R> settings(QueueSettings settings) {
		requireSuitable(settings);
		return super.settings(settings);
	}

	private static void requireSuitable(QueueSettings settings) {
		if (settings.overflow() == Overflow.CALLER_RUNS) {
			throw new InvalidSettingException("overflow", "cannot be caller-runs on a channel, which has one "
					+ "consumer; use reject, block, drop-newest or drop-oldest");
		}
		if (settings.limitsKeys()) {
			throw new InvalidSettingException("per-key", "is for executors; a channel's items have no task key");
		}
		if (settings.order() != QueueOrder.FIFO) {
			throw new InvalidSettingException("order",
					"must be fifo on a channel, whose items keep their position in the queue");
		}
	}

	/** Returns the name of the channel. */
	public String name() {
		return this.name;
	}

	/**
	 * Merges an item into the waiting one of its key, which keeps its place in queue. A
	 * merge needs no slot. Nothing merges into an item that has started, and a key never
	 * runs twice at once.
	 * @param key gives an item's key
	 * @param merge takes the waiting item and the newer one, and returns an item with the
	 * effects of both. It must change neither: when senders race, it is called again.
	 */
	public ChannelBuilder<T, R> coalesceBy(Function<? super T, ?> key, BinaryOperator<T> merge) {
		this.coalesceKey = once("coalesceBy", this.coalesceKey, key);
		this.merge = Objects.requireNonNull(merge, "merge");
		return this;
	}

	/**
	 * Ends an item as a duplicate while one of its identity is queued, running or
	 * retrying.
	 */
	public ChannelBuilder<T, R> deduplicateBy(Function<? super T, ?> identity) {
		this.identity = once("deduplicateBy", this.identity, identity);
		return this;
	}

	/** Runs the items of a key one at a time and in order, retries included. */
	public ChannelBuilder<T, R> serializeBy(Function<? super T, ?> key) {
		this.serialKey = once("serializeBy", this.serialKey, key);
		return this;
	}

	/**
	 * Says which state an item comes from; higher is newer. By itself it discards
	 * nothing.
	 */
	public ChannelBuilder<T, R> revision(ToLongFunction<? super T> revision) {
		this.revision = once("revision", this.revision, revision);
		return this;
	}

	/**
	 * Makes work stale as soon as a newer revision is sent or published: queued items are
	 * discarded, running ones are told to stop, and their results are not delivered. With
	 * {@link #serializeBy}, a send overtakes only its own key.
	 */
	public ChannelBuilder<T, R> latestState() {
		this.freshness = once("latestState or keepAll", this.freshness, Freshness.LATEST_STATE);
		return this;
	}

	/** States that nothing is ever stale, which is the default. */
	public ChannelBuilder<T, R> keepAll() {
		this.freshness = once("latestState or keepAll", this.freshness, Freshness.KEEP_ALL);
		return this;
	}

	/**
	 * Makes an item stale by the application's rule, which is asked before and after each
	 * attempt, and by {@link Attempt#isCancelled()}.
	 */
	public ChannelBuilder<T, R> staleWhen(Predicate<? super T> rule) {
		this.staleWhen = once("staleWhen", this.staleWhen, rule);
		return this;
	}

	/**
	 * Makes an item stale when the newest one waiting behind it, of the same key, makes
	 * it needless. It is asked at the same times as {@link #staleWhen}.
	 * @param rule takes the running item and the newer one
	 */
	public ChannelBuilder<T, R> cancelRunningWhen(BiPredicate<? super T, ? super T> rule) {
		this.supersedes = once("cancelRunningWhen", this.supersedes, rule);
		return this;
	}

	/** Decides what follows a failed attempt. Without it the item fails. */
	public ChannelBuilder<T, R> retry(RetryPolicy<? super T> policy) {
		this.retry = once("retry", this.retry, policy);
		return this;
	}

	/**
	 * Hears how every send ended. An item that ran is reported on the thread that ran it,
	 * before the next of its key starts; any other on the thread that ended it, which may
	 * be a sender's. What the callback throws is logged and counted.
	 */
	@SuppressWarnings("unchecked") // Only the callback depends on the type of result.
	public <V extends R> ChannelBuilder<T, V> onCompletion(Consumer<? super Completion<T, V>> callback) {
		this.callback = once("onCompletion", this.callback, callback);
		return (ChannelBuilder<T, V>) this;
	}

	/**
	 * Builds a channel whose own threads run the handler.
	 * @throws IllegalStateException if policies contradict each other
	 */
	public <V extends R> Channel<T, V> build(Handler<T, V> handler) {
		return register(new DefaultChannel<>(context(Objects.requireNonNull(handler, "handler"))));
	}

	/** As {@link #build}, for a channel whose owner pulls the items. */
	public <V extends R> Receiver<T, V> buildReceiver() {
		return register(new DefaultReceiver<>(this.<V>context(null)));
	}

	@SuppressWarnings("unchecked") // A completion only hands its result out.
	private <V extends R> ChannelContext<T, V> context(@Nullable Handler<T, V> handler) {
		refuseContradictions();
		boolean ruled = this.staleWhen != null || this.supersedes != null;
		Policy<T> policy = new Policy<>((this.coalesceKey != null) ? this.coalesceKey : this.serialKey, this.merge,
				this.identity, this.revision,
				Objects.requireNonNullElse(this.freshness, ruled ? Freshness.CUSTOM : Freshness.KEEP_ALL),
				this.staleWhen, this.supersedes, this.retry);
		CompletionReporter<T, V> reporter = new CompletionReporter<>(this.name,
				(Consumer<Completion<T, V>>) this.callback);
		Dispatcher engine = newDispatcher(new EntryOwner(handler == null, ChannelBuilder::requireSuitable,
				() -> reporter.snapshot(policy.freshness())));
		return new ChannelContext<>(policy, handler, reporter, engine, new KeyQueues<>(engine.entries()),
				new Identities<>(), new Revisions());
	}

	private <C extends Channel<?, ?>> C register(C channel) {
		this.registrar.accept(channel.queue());
		return channel;
	}

	private void refuseContradictions() {
		boolean coalescing = this.coalesceKey != null;
		boolean latest = this.freshness == Freshness.LATEST_STATE;
		refuseIf(coalescing && this.identity != null, "cannot have both coalesceBy and deduplicateBy: a merged item "
				+ "has no one identity. Let the merge function ignore what it has already");
		refuseIf(coalescing && this.serialKey != null, "cannot have both coalesceBy and serializeBy: an item has "
				+ "one key, and coalesceBy already runs each key in order");
		refuseIf(coalescing && latest, "cannot have both coalesceBy and latestState: the one keeps every effect, "
				+ "and the other would discard merged effects by revision alone. Say what is safe to discard with "
				+ "staleWhen or cancelRunningWhen, or use serializeBy with latestState");
		refuseIf(latest && this.revision == null, "cannot have latestState without revision, which says what is newer");
		refuseIf(this.freshness == Freshness.KEEP_ALL && (this.staleWhen != null || this.supersedes != null),
				"cannot have keepAll with staleWhen or cancelRunningWhen, which discard work");
		refuseIf(this.supersedes != null && !coalescing && this.serialKey == null,
				"cannot have cancelRunningWhen without coalesceBy or serializeBy: it compares the items of one key");
	}

	private <F> F once(String policy, @Nullable Object present, F given) {
		refuseIf(present != null, "is given " + policy + " twice");
		return Objects.requireNonNull(given, policy);
	}

	private void refuseIf(boolean wrong, String reason) {
		if (wrong) {
			throw new IllegalStateException("Channel '" + this.name + "' " + reason);
		}
	}

	@Override
	protected ChannelBuilder<T, R> self() {
		return this;
	}

}
