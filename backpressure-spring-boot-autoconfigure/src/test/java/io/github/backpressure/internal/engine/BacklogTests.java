package io.github.backpressure.internal.engine;

import java.util.List;

import io.github.backpressure.QueueOrder;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class BacklogTests {

	@Test
	void aRemovalThatMeetsAFullHeapLosesNothing() {
		Backlog backlog = new Backlog(QueueOrder.FIFO);
		backlog.add("searched");
		backlog.pollDiscardable((any) -> true);
		List.of("second", "third").forEach(backlog::add);
		assertThatThrownBy(() -> backlog.removeAll((item) -> {
			if (item.equals("third")) {
				throw new OutOfMemoryError();
			}
			return true;
		})).isInstanceOf(OutOfMemoryError.class);
		assertThat(backlog.removeAll((any) -> true)).containsExactly("searched", "second", "third");
		assertThat(backlog.hasWork()).isFalse();
	}

}
