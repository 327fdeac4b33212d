package io.github.backpressure.executor;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.Rate;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class SharedRateTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();

	private BackpressureExecutor create(boolean perKey) {
		Rate rate = Rate.parse("100/s");
		Admission admission = Admission.builder(ResourceSampler.builder().machine(this.machine).build()).build();
		return this.executors.create(
				perKey ? QueueSettings.elastic().perKeyRate(rate) : QueueSettings.elastic().rate(rate),
				(builder) -> builder.admission(admission).sharedRate((name, interval) -> {
					Request request = new Request(name, new CompletableFuture<>());
					this.requests.add(request);
					return request.answer().join();
				}));
	}

	private Future<Long> submit(BackpressureExecutor executor, String key) {
		return executor.submit(this.machine::nanoTime, new TaskProfile("job", 0, null, key));
	}

	private Request nextRequest() throws InterruptedException {
		return Objects.requireNonNull(this.requests.poll(30, TimeUnit.SECONDS), "a request");
	}

	/** Lets time pass in small steps, until the task has run, and returns when it did. */
	private Duration startOf(Future<Long> task) throws Exception {
		eventually(() -> {
			this.machine.advance(Duration.ofMillis(100));
			assertThat(task).isDone();
		});
		return Duration.ofNanos(task.get());
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void eachStartWaitsForItsReservation(boolean perKey) throws Exception {
		BackpressureExecutor executor = create(perKey);
		for (int seconds : List.of(5, 3)) {
			Duration due = Duration.ofNanos(this.machine.nanoTime()).plusSeconds(seconds);
			Future<Long> task = submit(executor, "acme");
			Request request = nextRequest();
			assertThat(request.name()).isEqualTo("backpressure:test0:100/s" + (perKey ? ":acme" : ""));
			request.answer().complete(Duration.ofSeconds(seconds));
			assertThat(startOf(task)).isGreaterThanOrEqualTo(due);
			this.machine.advance(Duration.ofSeconds(1));
		}
		executor.close();
		assertThat(this.requests).as("reservations without work").isEmpty();
	}

	@Test
	void aKeyThatOtherInstancesHaveUsedUpHoldsBackNoOtherKey() throws Exception {
		BackpressureExecutor executor = create(true);
		Future<Long> held = submit(executor, "busy");
		nextRequest().answer().complete(Duration.ofHours(1));
		Future<Long> other = submit(executor, "quiet");
		nextRequest().answer().complete(Duration.ZERO);

		other.get(30, TimeUnit.SECONDS);
		assertThat(held.cancel(false)).isTrue();
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void workWaitsWhileTheStoreHangsOrFails(boolean perKey) throws Exception {
		BackpressureExecutor executor = create(perKey);
		Future<Long> task = submit(executor, "acme");
		Request hanging = nextRequest();
		this.machine.advance(Duration.ofSeconds(1));
		assertThat(executor.queue().usage().heldBy().resource()).isEqualTo("shared-rate");

		hanging.answer().completeExceptionally(new IllegalStateException("Connection refused"));
		eventually(() -> {
			this.machine.advance(Duration.ofMillis(100));
			assertThat(this.requests).isNotEmpty();
		});
		assertThat(task).isNotDone();
		assertThat(executor.queue().snapshot().heldBy().resource()).isEqualTo("shared-rate");

		nextRequest().answer().complete(Duration.ZERO);
		task.get(30, TimeUnit.SECONDS);
	}

	record Request(String name, CompletableFuture<Duration> answer) {
	}

}
