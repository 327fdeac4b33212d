package io.github.backpressure.channel;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

import io.github.backpressure.channel.KeyQueue.Node;
import io.github.backpressure.internal.engine.ChannelEntries;
import org.jspecify.annotations.Nullable;

/**
 * The queue of each key that has work in the channel. A key without work takes no memory.
 */
final class KeyQueues<T, R extends @Nullable Object> {

	private final ConcurrentMap<Object, KeyQueue<T, R>> byKey = new ConcurrentHashMap<>();

	private final ChannelEntries entries;

	KeyQueues(ChannelEntries entries) {
		this.entries = entries;
	}

	@Nullable KeyQueue<T, R> find(Object key) {
		return this.byKey.get(key);
	}

	/**
	 * Puts a message that has a slot at the end of its key's queue.
	 * @return the message that it is to be merged into instead, if there is one
	 */
	@Nullable Node<T, R> join(Object key, Node<T, R> message) {
		KeyQueue<T, R> fresh = new KeyQueue<>(key, message);
		message.keyQueue = fresh;
		while (true) {
			KeyQueue<T, R> keyQueue = this.byKey.putIfAbsent(key, fresh);
			if (keyQueue == null) {
				enqueueAsFirst(fresh, message);
				return null;
			}
			Node<T, R> last = keyQueue.append(message, this.entries);
			if (last != null) {
				return (last != message) ? last : null;
			}
			this.byKey.remove(key, keyQueue);
		}
	}

	private void enqueueAsFirst(KeyQueue<T, R> keyQueue, Node<T, R> message) {
		try {
			this.entries.enqueue(message);
		}
		catch (OutOfMemoryError ex) {
			// The message is refused, and must not stay in the way of its key.
			leave(keyQueue, message);
			throw ex;
		}
	}

	/** Removes an ended message, and lets the next one go if it was its key's first. */
	void leave(KeyQueue<T, R> keyQueue, Node<T, R> message) {
		Node<T, R> next = keyQueue.remove(message);
		if (next != null) {
			this.entries.rejoin(next);
		}
		else if (keyQueue.last() == null) {
			this.byKey.remove(keyQueue.key, keyQueue);
		}
	}

}
