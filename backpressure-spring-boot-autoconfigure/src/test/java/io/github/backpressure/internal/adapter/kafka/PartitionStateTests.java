package io.github.backpressure.internal.adapter.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class PartitionStateTests {

	private final PartitionState state = new PartitionState();

	@Test
	void inAnyOrderOfEndingAndFailingTheCommitIsAtTheFirstUnfinishedRecord() {
		Random random = new Random(1);
		for (int round = 0; round < 200; round++) {
			PartitionState state = new PartitionState();
			// Compaction has left gaps.
			TreeSet<Long> unfinished = random.longs(30, 0, 100).boxed().collect(Collectors.toCollection(TreeSet::new));
			long end = unfinished.last() + 1;
			state.add(unfinished.stream().map(PartitionStateTests::record).toList());
			List<PendingRecord> running = new ArrayList<>();
			running.add(start(state));
			while (!unfinished.isEmpty()) {
				if (state.peek(true) != null && (running.isEmpty() || random.nextBoolean())) {
					running.add(start(state));
				}
				else {
					PendingRecord record = running.remove(random.nextInt(running.size()));
					state.workEnded(record.offset());
					if (random.nextInt(4) == 0) {
						state.redeliver(record);
					}
					else {
						unfinished.remove(record.offset());
					}
				}
				Long first = unfinished.isEmpty() ? Long.valueOf(end) : unfinished.first();
				long committable = state.committable().offset();
				// Before an undelivered record, a gap is not known to be one.
				assertThat(committable).isLessThanOrEqualTo(first);
				if (!first.equals(state.firstFetched())) {
					assertThat(committable).isEqualTo(first);
				}
			}
		}
	}

	@Test
	void recordThatRunsTwiceAfterASeekIsCommittedWhenBothRunsHaveEnded() {
		this.state.add(List.of(record(0), record(1)));
		start(this.state);
		this.state.reposition();
		assertThat(this.state.peek(true)).isNull();
		this.state.add(List.of(record(0)));
		start(this.state);
		this.state.workEnded(0);
		assertThat(this.state.committable().offset()).isZero();
		this.state.workEnded(0);
		assertThat(this.state.committable().offset()).isOne();
	}

	@Test
	void recordThatTheContainerRetriesFromItsOwnMemoryHoldsBackTheCommit() {
		this.state.add(List.of(record(0), record(1)));
		PendingRecord failing = start(this.state);
		start(this.state);
		this.state.workEnded(0);
		this.state.workEnded(1);
		this.state.redeliver(failing);
		this.state.deliver(this.state.peek(true));
		this.state.setPaused(true);
		this.state.polledAgain();
		assertThat(this.state.committable().offset()).isZero();
	}

	/**
	 * Delivers the next record, which the container acknowledges once its work starts.
	 */
	private static PendingRecord start(PartitionState state) {
		state.polledAgain();
		PendingRecord record = state.peek(true);
		state.deliver(record);
		state.workStarted(record.offset());
		state.acknowledge(new OffsetAndMetadata(record.offset() + 1));
		return record;
	}

	private static ConsumerRecord<Object, Object> record(long offset) {
		return new ConsumerRecord<>("orders", 0, offset, null, null);
	}

}
