package io.github.backpressure.channel;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import org.jspecify.annotations.Nullable;

/** The letters of one key, in order. */
final class Line<T, R extends @Nullable Object> {

	/*
	 * Only the first letter is in the engine's line, running, or waiting for a retry. The
	 * others are set aside, under this monitor, so that none can be given its turn before
	 * it is. A letter leaves only after its completion has been reported.
	 *
	 * A line that has become empty stays empty, so nothing can join one that is on its
	 * way out of the table. The monitor guards the letters' links.
	 */

	final Object key;

	private volatile @Nullable Letter<T, R> last;

	private volatile long newestRevision;

	Line(Object key, Letter<T, R> first) {
		this.key = key;
		this.last = first;
		this.newestRevision = first.revision();
	}

	@Nullable Letter<T, R> last() {
		return this.last;
	}

	long newestRevision() {
		return this.newestRevision;
	}

	/**
	 * Adds a letter, unless the line is empty or ends in one that is open to merges.
	 * @return the last letter afterwards
	 */
	synchronized @Nullable Letter<T, R> append(Letter<T, R> letter) {
		Letter<T, R> last = this.last;
		if (last == null || last.isOpen()) {
			return last;
		}
		letter.line = this;
		letter.standAside();
		letter.previous = last;
		last.next = letter;
		this.last = letter;
		return letter;
	}

	/**
	 * Removes a letter, and returns the one whose turn it now is, if that has changed.
	 */
	synchronized @Nullable Letter<T, R> remove(Letter<T, R> letter) {
		Letter<T, R> previous = letter.previous;
		Letter<T, R> next = letter.next;
		if (previous != null) {
			previous.next = next;
		}
		if (next != null) {
			next.previous = previous;
		}
		else {
			this.last = previous;
		}
		letter.previous = null;
		letter.next = null;
		return (previous == null) ? next : null;
	}

	/** Notes a revision, and returns the letters that it overtakes, oldest first. */
	synchronized List<Letter<T, R>> advance(long revision) {
		if (revision <= this.newestRevision) {
			return List.of();
		}
		this.newestRevision = revision;
		List<Letter<T, R>> older = new ArrayList<>();
		for (Letter<T, R> letter = this.last; letter != null; letter = letter.previous) {
			if (letter.revision() < revision) {
				older.add(letter);
			}
		}
		Collections.reverse(older);
		return older;
	}

}
