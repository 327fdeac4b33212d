package io.github.backpressure.resource;

import java.lang.management.GarbageCollectorMXBean;
import java.util.List;
import java.util.Map;

import javax.management.ObjectName;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** Which collections count as full, on collectors that end when a test says so. */
class HeapTests {

	private final FakeCollector minor = new FakeCollector("ZGC Minor Cycles");

	private final FakeCollector major = new FakeCollector("ZGC Major Cycles");

	private final FakeCollector stopTheWorld = new FakeCollector("G1 Old Generation");

	private final FakeCounters counters = new FakeCounters();

	private final Heap heap = new Heap(this.counters, List.of(), List.of(this.minor, this.major, this.stopTheWorld));

	private long millis;

	@Test
	void aCycleIsFullOnlyIfLittleWasAllocatedSinceTheLast() {
		allocate(0.5);
		assertThat(endsFull(this.major)).isFalse();
		allocate(0.01);
		assertThat(endsFull(this.major)).isTrue();
	}

	@Test
	void aYoungCycleDoesNotHideWhatWasAllocatedDuringAWholeOne() {
		allocate(0.5);
		assertThat(endsFull(this.minor)).isFalse();
		assertThat(endsFull(this.major)).isFalse();
	}

	@Test
	void whatWasAllocatedBeforeACycleWasAskedForDoesNotCount() {
		allocate(0.5);
		this.heap.collect();
		assertThat(endsFull(this.minor)).isFalse();
		assertThat(endsFull(this.major)).isTrue();
	}

	@Test
	void aCollectionThatStopsTheWorldIsFullWhateverWasAllocated() {
		allocate(0.5);
		assertThat(endsFull(this.stopTheWorld)).isTrue();
	}

	private void allocate(double partOfHeap) {
		this.counters.allocated += (long) (partOfHeap * this.heap.max());
	}

	private boolean endsFull(FakeCollector collector) {
		collector.count++;
		collector.endMillis = ++this.millis;
		return this.heap.lastCollection().full();
	}

	private static final class FakeCounters extends Counters {

		long allocated;

		@Override
		long allocatedBytes() {
			return this.allocated;
		}

		@Override
		CollectionEnd lastCollection(GarbageCollectorMXBean collector) {
			return new CollectionEnd(((FakeCollector) collector).endMillis, Map.of());
		}

	}

	private static final class FakeCollector implements GarbageCollectorMXBean {

		private final String name;

		long count;

		long endMillis;

		FakeCollector(String name) {
			this.name = name;
		}

		@Override
		public String getName() {
			return this.name;
		}

		@Override
		public long getCollectionCount() {
			return this.count;
		}

		@Override
		public long getCollectionTime() {
			return 0;
		}

		@Override
		public boolean isValid() {
			return true;
		}

		@Override
		public String[] getMemoryPoolNames() {
			return new String[0];
		}

		@Override
		public ObjectName getObjectName() {
			return ObjectName.WILDCARD;
		}

	}

}
