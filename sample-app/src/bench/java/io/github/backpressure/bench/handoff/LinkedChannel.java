package io.github.backpressure.bench.handoff;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.channel.Completion;
import io.github.backpressure.channel.Ending;
import io.github.backpressure.channel.Receipt;
import io.github.backpressure.channel.SendStatus;

/**
 * A channel as an application would write it, from a {@link LinkedBlockingQueue} and a
 * locked map. It keeps the promises that cost time on each send: an exact bound on queued
 * plus running items, ids, receipts, timed completions and exact counts. It merges under
 * its lock and has one consumer, so it needs nothing more to keep a key in order.
 */
final class LinkedChannel<T, R> {

	private final BlockingQueue<Ticket> queue = new LinkedBlockingQueue<>();

	/** Guarded by itself, as are the items of its tickets. */
	private final Map<Object, Ticket> waiting = new HashMap<>();

	private final AtomicLong ids = new AtomicLong();

	private final Map<Outcome, LongAdder> counts = new EnumMap<>(Outcome.class);

	private final Semaphore slots;

	private final Function<T, Object> key;

	private final BinaryOperator<T> merge;

	private final Function<T, R> handler;

	private final Consumer<Completion<T, R>> callback;

	/**
	 * Starts the consumer. With a null key nothing is merged, and the map is not used.
	 */
	LinkedChannel(int capacity, Function<T, Object> key, BinaryOperator<T> merge, Function<T, R> handler,
			Consumer<Completion<T, R>> callback) {
		this.slots = new Semaphore(capacity);
		this.key = key;
		this.merge = merge;
		this.handler = handler;
		this.callback = callback;
		Stream.of(Outcome.values()).forEach((outcome) -> this.counts.put(outcome, new LongAdder()));
		Thread consumer = new Thread(this::consume);
		consumer.setDaemon(true);
		consumer.start();
	}

	Receipt<T, R> send(T item) {
		Ticket ticket = new Ticket(this.ids.incrementAndGet(), item, (this.key != null) ? this.key.apply(item) : null);
		Ending<T, R> ending = (ticket.key != null) ? mergeOrAdmit(ticket) : admit();
		if (ending == null) {
			ticket.future = new CompletableFuture<>();
			ticket.sentAt = System.nanoTime();
			this.queue.add(ticket);
			return ticket;
		}
		ticket.status = (ending.countedAs() == Outcome.COALESCED) ? SendStatus.COALESCED : SendStatus.FULL;
		ticket.ended = new Completion<>(ticket.id, item, 0, 0, 0, 0, ending);
		this.counts.get(ending.countedAs()).increment();
		this.callback.accept(ticket.ended);
		return ticket;
	}

	private Ending<T, R> admit() {
		return this.slots.tryAcquire() ? null : new Ending.Rejected<>(RefusalReason.FULL);
	}

	private Ending<T, R> mergeOrAdmit(Ticket ticket) {
		synchronized (this.waiting) {
			Ticket earlier = this.waiting.get(ticket.key);
			if (earlier != null) {
				earlier.item = this.merge.apply(earlier.item, ticket.item);
				return new Ending.Coalesced<>(earlier);
			}
			Ending<T, R> refusal = admit();
			if (refusal == null) {
				this.waiting.put(ticket.key, ticket);
			}
			return refusal;
		}
	}

	private void consume() {
		try {
			while (true) {
				run(this.queue.take());
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	private void run(Ticket ticket) {
		if (ticket.key != null) {
			synchronized (this.waiting) {
				this.waiting.remove(ticket.key);
			}
		}
		long start = System.nanoTime();
		Ending<T, R> ending;
		try {
			ending = new Ending.Processed<>(this.handler.apply(ticket.item));
		}
		catch (RuntimeException ex) {
			ending = new Ending.Failed<>(ex);
		}
		Completion<T, R> completion = new Completion<>(ticket.id, ticket.item, 0, 1, start - ticket.sentAt,
				System.nanoTime() - start, ending);
		this.counts.get(ending.countedAs()).increment();
		this.slots.release();
		this.callback.accept(completion);
		ticket.future.complete(completion);
	}

	private final class Ticket implements Receipt<T, R> {

		final long id;

		final Object key;

		T item;

		long sentAt;

		SendStatus status = SendStatus.QUEUED;

		CompletableFuture<Completion<T, R>> future;

		Completion<T, R> ended;

		Ticket(long id, T item, Object key) {
			this.id = id;
			this.item = item;
			this.key = key;
		}

		@Override
		public long id() {
			return this.id;
		}

		@Override
		public SendStatus status() {
			return this.status;
		}

		@Override
		public CompletableFuture<Completion<T, R>> completion() {
			return (this.ended != null) ? CompletableFuture.completedFuture(this.ended) : this.future;
		}

		/** Being unable to cancel spares the peer an atomic update for each item. */
		@Override
		public boolean cancel() {
			return false;
		}

		@Override
		public Receipt<T, R> orThrow() {
			if (this.status.isRefused()) {
				throw new RejectedExecutionException("The channel is full");
			}
			return this;
		}

	}

}
