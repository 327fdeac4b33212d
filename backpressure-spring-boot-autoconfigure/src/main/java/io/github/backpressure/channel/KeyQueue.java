package io.github.backpressure.channel;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import org.jspecify.annotations.Nullable;

/** The messages of one key, in order. */
final class KeyQueue<T, R extends @Nullable Object> {

	/*
	 * Only the first message is in the engine's queue, running, or waiting for a retry.
	 * The others are set aside, under this monitor, so that none can be given its turn
	 * before it is. A message leaves only after its completion has been reported.
	 *
	 * A queue that has become empty stays empty, so nothing can join one that is on its
	 * way out of the table. The monitor guards the messages' links.
	 */

	final Object key;

	private volatile @Nullable Message<T, R> last;

	private volatile long newestRevision;

	KeyQueue(Object key, Message<T, R> first) {
		this.key = key;
		this.last = first;
		this.newestRevision = first.revision();
	}

	@Nullable Message<T, R> last() {
		return this.last;
	}

	long newestRevision() {
		return this.newestRevision;
	}

	/**
	 * Adds a message, unless the queue is empty or ends in one that is open to merges.
	 * @return the last message afterwards
	 */
	synchronized @Nullable Message<T, R> append(Message<T, R> message) {
		Message<T, R> last = this.last;
		if (last == null || last.isOpen()) {
			return last;
		}
		message.keyQueue = this;
		message.standAside();
		message.previous = last;
		last.next = message;
		this.last = message;
		return message;
	}

	/**
	 * Removes a message, and returns the one whose turn it now is, if that has changed.
	 */
	synchronized @Nullable Message<T, R> remove(Message<T, R> message) {
		Message<T, R> previous = message.previous;
		Message<T, R> next = message.next;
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
	synchronized List<Message<T, R>> advance(long revision) {
		if (revision <= this.newestRevision) {
			return List.of();
		}
		this.newestRevision = revision;
		List<Message<T, R>> older = new ArrayList<>();
		for (Message<T, R> message = this.last; message != null; message = message.previous) {
			if (message.revision() < revision) {
				older.add(message);
			}
		}
		Collections.reverse(older);
		return older;
	}

}
