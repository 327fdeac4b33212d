package io.github.backpressure.internal.adapter.actuate;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueUsage;
import io.github.backpressure.Queues;
import io.github.backpressure.RunningTask;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.github.backpressure.internal.adapter.pressure.Watermarks;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

class QueuesHealthTests {

	@Test
	void aStuckTaskIsReportedByItsKind() {
		ManagedQueue queue = mock(ManagedQueue.class);
		given(queue.name()).willReturn("work");
		given(queue.usage()).willReturn(new QueueUsage(2, 100, 0, null));
		given(queue.runningTasks()).willReturn(List.of(new RunningTask("Reports#build", Duration.ofMinutes(1), true),
				new RunningTask("Reports#send", Duration.ZERO, false)));
		Queues queues = mock(Queues.class);
		given(queues.all()).willReturn(List.of(queue));
		try (PressureWatch watch = new PressureWatch(InstantSource.system(), new Watermarks(0.8, 0.5), (event) -> {
		})) {
			QueuesHealth health = QueuesHealth.of(queues, watch);
			assertThat(health.status()).isEqualTo("BACKPRESSURE");
			assertThat(health.details().get("work")).hasFieldOrPropertyWithValue("reason", "stuck: 1 of Reports#build");
		}
	}

}
