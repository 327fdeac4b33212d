package io.github.backpressure.resource;

import java.lang.management.GarbageCollectorMXBean;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

import javax.management.ObjectName;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** Which collections count as full, on collectors that end when a test says so. */
class HeapTests {

	private final FakeCollector minor = new FakeCollector("ZGC Minor Cycles");

	private final FakeCollector major = new FakeCollector("ZGC Major Cycles");

	private final FakeCollector young = new FakeCollector("Some Young");

	private final FakeCollector stopTheWorld = new FakeCollector("Some Old");

	private final FakeCounters counters = new FakeCounters();

	private Heap heap = heapOf(List.of(this.minor, this.major));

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
		this.heap.collect(() -> {
			assertThat(endsFull(this.minor)).isFalse();
			assertThat(endsFull(this.major)).isTrue();
		});
	}

	@Test
	void aCollectionThatStopsTheWorldIsFullWhateverWasAllocated() {
		this.heap = heapOf(List.of(this.young, this.stopTheWorld));
		allocate(0.5);
		assertThat(endsFull(this.young)).isFalse();
		assertThat(endsFull(this.stopTheWorld)).isTrue();
	}

	@Test
	void aCycleIsNotFullWhereAllocationCannotBeCounted() {
		this.counters.allocated = -1;
		assertThat(endsFull(this.major)).isFalse();
	}

	@Test
	void aRequestedCycleOfALoneGenerationalCollectorIsFullAndNewsToItsReaders() {
		this.heap = heapOf(List.of(this.major));
		assertThat(endsFull(this.major)).isFalse();
		this.heap.collect(() -> assertThat(endsFull(this.major)).isFalse());
		assertThat(this.major.count).as("cycles, two of them requested").isEqualTo(3);
		assertThat(this.heap.lastCollection().full()).isTrue();
		assertThat(this.heap.lastCollection().count()).isGreaterThan(this.major.count);
	}

	@Test
	void whatWasAllocatedDuringARequestedCycleIsNotMeasuredAsLive() {
		long measured = this.heap.collect(() -> {
			allocate(1);
			endsFull(this.major);
		});
		assertThat(measured).isZero();
		assertThat(this.heap.lastCollection().full()).isFalse();
	}

	@Test
	void aRequestThatTheJvmDropsIsRepeated() {
		this.heap = heapOf(List.of(this.young, this.stopTheWorld));
		assertThat(this.heap.collect(() -> endsFull(this.young))).isEqualTo(-1);
		Iterator<FakeCollector> answers = List.of(this.young, this.stopTheWorld).iterator();
		assertThat(this.heap.collect(() -> endsFull(answers.next()))).isNotNegative();
	}

	@Test
	void aConcurrentAnswerToARequestIsMeasuredButIsNotFull() {
		this.heap = heapOf(List.of(this.young, this.stopTheWorld), "-XX:+ExplicitGCInvokesConcurrent");
		assertThat(this.heap.collect(() -> endsFull(this.young))).isPositive();
		assertThat(this.young.count).isOne();
		assertThat(this.heap.lastCollection().full()).isFalse();
	}

	private Heap heapOf(List<GarbageCollectorMXBean> collectors, String... jvmArguments) {
		return new Heap(this.counters, List.of(), collectors, List.of(jvmArguments));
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
