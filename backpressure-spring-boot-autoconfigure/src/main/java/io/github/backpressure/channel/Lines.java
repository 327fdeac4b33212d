package io.github.backpressure.channel;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

import org.jspecify.annotations.Nullable;

/**
 * The line of each key that has work in the channel. A key without work takes no memory.
 */
final class Lines<T, R extends @Nullable Object> {

	private final ConcurrentMap<Object, Line<T, R>> byKey = new ConcurrentHashMap<>();

	@Nullable Line<T, R> find(Object key) {
		return this.byKey.get(key);
	}

	/**
	 * Puts a letter that has a slot at the end of its key's line.
	 * @return the letter that it is to be merged into instead, if there is one
	 */
	@Nullable Letter<T, R> join(Object key, Letter<T, R> letter) {
		Line<T, R> fresh = new Line<>(key, letter);
		letter.line = fresh;
		while (true) {
			Line<T, R> line = this.byKey.putIfAbsent(key, fresh);
			if (line == null) {
				lineUpFirst(fresh, letter);
				return null;
			}
			Letter<T, R> last = line.append(letter);
			if (last != null) {
				return (last != letter) ? last : null;
			}
			this.byKey.remove(key, line);
		}
	}

	private void lineUpFirst(Line<T, R> line, Letter<T, R> letter) {
		try {
			letter.lineUp();
		}
		catch (OutOfMemoryError ex) {
			// The letter is refused, and must not stay in the way of its key.
			leave(line, letter);
			throw ex;
		}
	}

	/**
	 * Takes an ended letter out of its line, and lets the next go if it was the first.
	 */
	void leave(Line<T, R> line, Letter<T, R> letter) {
		Letter<T, R> next = line.remove(letter);
		if (next != null) {
			next.takeTurn();
		}
		else if (line.last() == null) {
			this.byKey.remove(line.key, line);
		}
	}

}
