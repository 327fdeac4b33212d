package io.github.backpressure.channel;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import io.github.backpressure.internal.engine.ChannelEntries;
import io.github.backpressure.internal.engine.Dispatcher;
import org.jspecify.annotations.Nullable;

/** The messages of one key, in order. */
final class KeyQueue<T, R extends @Nullable Object> {

	/*
	 * Only the first message is in the engine's queue, running, or waiting for a retry.
	 * The others are set aside under this monitor, so that none can be promoted before it
	 * has been set aside. A message leaves only after its completion has been reported.
	 *
	 * A queue that has become empty stays empty, so nothing can join one that is on its
	 * way out of the table. The monitor guards the messages' links.
	 */

	final Object key;

	private volatile @Nullable Node<T, R> last;

	private volatile long newestRevision;

	KeyQueue(Object key, Node<T, R> first) {
		this.key = key;
		this.last = first;
		this.newestRevision = first.revision();
	}

	@Nullable Node<T, R> last() {
		return this.last;
	}

	long newestRevision() {
		return this.newestRevision;
	}

	/**
	 * Adds a message, unless the queue is empty or ends in one that is open to merges.
	 * @return the last message afterwards
	 */
	synchronized @Nullable Node<T, R> append(Node<T, R> message, ChannelEntries entries) {
		Node<T, R> last = this.last;
		if (last == null || last.isOpen()) {
			return last;
		}
		message.keyQueue = this;
		entries.setAside(message);
		message.previous = last;
		last.next = message;
		this.last = message;
		return message;
	}

	/** Removes a message, and returns the new first message if that has changed. */
	synchronized @Nullable Node<T, R> remove(Node<T, R> message) {
		Node<T, R> previous = message.previous;
		Node<T, R> next = message.next;
		if (previous != null) {
			previous.next = next;
		}
		if (next != null) {
			next.previous = previous;
		}
		else {
			this.last = previous;
		}
		message.previous = null;
		message.next = null;
		return (previous == null) ? next : null;
	}

	/** Notes a revision, and returns the messages that it overtakes, oldest first. */
	synchronized List<Node<T, R>> advance(long revision) {
		if (revision <= this.newestRevision) {
			return List.of();
		}
		this.newestRevision = revision;
		List<Node<T, R>> older = new ArrayList<>();
		for (Node<T, R> message = this.last; message != null; message = message.previous) {
			if (message.revision() < revision) {
				older.add(message);
			}
		}
		Collections.reverse(older);
		return older;
	}

	/** A message as its key's queue sees it. Intrusive links save an object. */
	abstract static class Node<T, R extends @Nullable Object> extends Payload<T, R> {

		/** Null without a key. Written before any other thread can find the message. */
		@Nullable KeyQueue<T, R> keyQueue;

		private @Nullable Node<T, R> previous;

		private @Nullable Node<T, R> next;

		Node(Dispatcher engine, T item, long revision) {
			super(engine, item, revision);
		}

	}

}
