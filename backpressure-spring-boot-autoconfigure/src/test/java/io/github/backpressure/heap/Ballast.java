package io.github.backpressure.heap;

import java.util.ArrayList;
import java.util.List;

import io.github.backpressure.resource.Machine;

/** Live data, in pieces that every collector packs well. */
final class Ballast {

	static final Machine machine = Machine.system();

	static final int PIECE = 16 * 1024;

	private final List<byte[]> pieces = new ArrayList<>();

	/**
	 * Grows until the given part of the heap is live. Only a collection can tell, since
	 * the heap in use includes garbage.
	 */
	Ballast fillTo(double part) {
		for (double missing; (missing = part - livePart()) > 0.01;) {
			// A collector may need more room for a piece than its size.
			add(0.85 * missing);
		}
		return this;
	}

	static double livePart() {
		long live;
		do {
			live = machine.measureLiveHeap();
		}
		while (live < 0);
		return (double) live / machine.maxHeap();
	}

	Ballast add(double part) {
		for (long bytes = 0; bytes < part * machine.maxHeap(); bytes += PIECE) {
			this.pieces.add(new byte[PIECE - 16]);
		}
		return this;
	}

	void free() {
		this.pieces.clear();
	}

	/**
	 * Allocates the heap several times over, each piece living long enough to be
	 * promoted, and takes a step after each megabyte.
	 */
	static void churn(int heaps, Runnable step) {
		byte[][] recent = new byte[(int) (machine.maxHeap() / 10 / PIECE)][];
		for (int i = 0; i < heaps * machine.maxHeap() / PIECE; i++) {
			recent[i % recent.length] = new byte[PIECE - 16];
			if (i % 64 == 0) {
				step.run();
			}
		}
	}

}
