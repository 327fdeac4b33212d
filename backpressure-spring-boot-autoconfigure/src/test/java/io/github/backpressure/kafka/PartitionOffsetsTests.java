package io.github.backpressure.kafka;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class PartitionOffsetsTests {

	@Test
	void inAnyOrderOfFinishingTheCommitIsJustBeforeTheFirstUnfinishedRecord() {
		Random random = new Random(1);
		for (int round = 0; round < 200; round++) {
			PartitionOffsets offsets = new PartitionOffsets();
			AtomicInteger committed = new AtomicInteger();
			List<Integer> unfinished = new ArrayList<>(IntStream.range(0, 30).boxed().toList());
			unfinished.forEach((offset) -> offsets.add(offset, () -> committed.set(offset + 1)));
			Collections.shuffle(unfinished, random);
			while (!unfinished.isEmpty()) {
				offsets.finish(unfinished.remove(0));
				assertThat(committed).hasValue(unfinished.isEmpty() ? 30 : Collections.min(unfinished));
			}
		}
	}

}
