package io.github.backpressure.resource;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs in a JVM of its own: churns garbage beside a fifth of the heap in live data, then
 * keeps nine tenths, then frees it, and prints what the heap monitor read.
 */
final class HeapWorkload {

	private static final int CHUNK = 16 * 1024;

	/** Longer than the monitor takes to believe a rise. */
	private static final Duration CHURN = Duration.ofMillis(1300);

	private static final Machine machine = Machine.system();

	private static final List<byte[]> live = new ArrayList<>();

	private HeapWorkload() {
	}

	public static void main(String[] args) {
		HeapMonitor monitor = new HeapMonitor(machine);
		keep(0.2);
		monitor.load();
		// Each piece lives long enough to be promoted; together they are a tenth of the
		// heap.
		byte[][] garbage = new byte[(int) (machine.maxHeap() / 10 / CHUNK)][];
		double used = 0;
		double reading = 0;
		long end = System.nanoTime() + CHURN.toNanos();
		for (long i = 0; i < 8 * machine.maxHeap() / CHUNK || System.nanoTime() - end < 0; i++) {
			garbage[(int) (i % garbage.length)] = new byte[CHUNK];
			if (i % 64 == 0) {
				used = Math.max(used, (double) machine.usedHeap() / machine.maxHeap());
				reading = Math.max(reading, monitor.load());
			}
		}
		Arrays.fill(garbage, null);
		System.out.println("used=" + used);
		System.out.println("churning=" + reading);
		keep(0.9);
		System.out.println("kept=" + monitor.load());
		live.clear();
		machine.collectGarbage();
		System.out.println("freed=" + monitor.load());
		System.out.println("full=" + machine.lastCollection().full());
	}

	private static void keep(double part) {
		machine.collectGarbage();
		for (long bytes = machine.usedHeap(); bytes < part * machine.maxHeap(); bytes += CHUNK) {
			live.add(new byte[CHUNK - 16]);
		}
		machine.collectGarbage();
	}

}
