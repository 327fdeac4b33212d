package io.github.backpressure.channel;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

import org.jspecify.annotations.Nullable;

/**
 * The queue of each key that has work in the channel. A key without work takes no memory.
 */
final class KeyQueues<T, R extends @Nullable Object> {

	private final ConcurrentMap<Object, KeyQueue<T, R>> byKey = new ConcurrentHashMap<>();

	@Nullable KeyQueue<T, R> find(Object key) {
		return this.byKey.get(key);
	}

	/**
	 * Puts a message that has a slot at the end of its key's queue.
	 * @return the message that it is to be merged into instead, if there is one
	 */
	@Nullable Message<T, R> join(Object key, Message<T, R> message) {
		KeyQueue<T, R> fresh = new KeyQueue<>(key, message);
		message.keyQueue = fresh;
		while (true) {
			KeyQueue<T, R> keyQueue = this.byKey.putIfAbsent(key, fresh);
			if (keyQueue == null) {
				lineUpFirst(fresh, message);
				return null;
			}
			Message<T, R> last = keyQueue.append(message);
			if (last != null) {
				return (last != message) ? last : null;
			}
			this.byKey.remove(key, keyQueue);
		}
	}

	private void lineUpFirst(KeyQueue<T, R> keyQueue, Message<T, R> message) {
		try {
			message.lineUp();
		}
		catch (OutOfMemoryError ex) {
			// The message is refused, and must not stay in the way of its key.
			leave(keyQueue, message);
			throw ex;
		}
	}

	/**
	 * Takes an ended message out of its queue, and lets the next go if it was the first.
	 */
	void leave(KeyQueue<T, R> keyQueue, Message<T, R> message) {
		Message<T, R> next = keyQueue.remove(message);
		if (next != null) {
			next.takeTurn();
		}
		else if (keyQueue.last() == null) {
			this.byKey.remove(keyQueue.key, keyQueue);
		}
	}

}
