package io.github.backpressure.internal.adapter.actuate;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.executor.BackpressureExecutor;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class SharedSnapshotTests {

	private final ManagedQueue queue = BackpressureExecutor.builder("work").build().queue();

	private long now;

	private final SharedSnapshot shared = new SharedSnapshot(this.queue::snapshot, () -> this.now);

	@Test
	void metersShareASnapshotUntilOneAsksAgain() {
		QueueSnapshot first = this.shared.readBy("queued");
		assertThat(this.shared.readBy("running")).isSameAs(first);
		QueueSnapshot second = this.shared.readBy("queued");
		assertThat(second).isNotSameAs(first);
		assertThat(this.shared.readBy("running")).isSameAs(second);
	}

	@Test
	void oldSnapshotIsNotShared() {
		QueueSnapshot first = this.shared.readBy("queued");
		this.now += SharedSnapshot.MAX_AGE.toNanos() + 1;
		assertThat(this.shared.readBy("running")).isNotSameAs(first);
	}

}
