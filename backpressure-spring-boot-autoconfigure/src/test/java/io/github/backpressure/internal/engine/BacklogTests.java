package io.github.backpressure.internal.engine;

import java.util.List;

import io.github.backpressure.QueueOrder;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.support.OutOfMemory;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class BacklogTests {

	@Test
	void aRemovalThatMeetsAFullHeapLosesNothing() {
		Backlog backlog = new Backlog(QueueOrder.FIFO,
				new KeyLimits(QueueOrder.FIFO, System::nanoTime, null, (key) -> false, () -> {
				}), (task) -> new PlainEntry(null, task, task, TaskProfile.of(task)), new OutOfMemory());
		List<Runnable> tasks = List.of(new Thread(), new Thread(), new Thread());
		backlog.add(tasks.get(0));
		backlog.pollDiscardable((any) -> true);
		tasks.subList(1, 3).forEach(backlog::add);
		assertThatThrownBy(() -> backlog.removeAll((entry) -> {
			if (entry.handle() == tasks.get(2)) {
				throw new OutOfMemoryError();
			}
			return true;
		})).isInstanceOf(OutOfMemoryError.class);
		assertThat(backlog.removeAll((any) -> true)).map(Entry::handBack).isEqualTo(tasks);
		assertThat(backlog.hasWork()).isFalse();
	}

}
