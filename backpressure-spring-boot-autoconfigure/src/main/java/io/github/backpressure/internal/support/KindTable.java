package io.github.backpressure.internal.support;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A row for each kind of task, up to a bound. Further kinds share one row, since evicting
 * would leave kinds in rotation unknown for ever. Any thread may call it.
 *
 * @param <V> the type of the rows
 */
public final class KindTable<V> {

	/** The most kinds that have a row of their own. */
	public static final int MAX_KINDS = 512;

	/** The name of the shared row. */
	public static final String OTHERS = "(others)";

	private final Map<String, V> rows = new ConcurrentHashMap<>();

	private final Function<String, V> newRow;

	public KindTable(Function<String, V> newRow) {
		this.newRow = newRow;
	}

	/** Returns a kind's row, adding it if there is room, or else the shared row. */
	public synchronized V add(String kind) {
		return this.rows.computeIfAbsent((!isFull() || this.rows.containsKey(kind)) ? kind : OTHERS, this.newRow);
	}

	public boolean isFull() {
		return this.rows.size() - (this.rows.containsKey(OTHERS) ? 1 : 0) >= MAX_KINDS;
	}

	/** Returns the rows by name, to read without a lock or to remove from. */
	public Map<String, V> rows() {
		return this.rows;
	}

}
