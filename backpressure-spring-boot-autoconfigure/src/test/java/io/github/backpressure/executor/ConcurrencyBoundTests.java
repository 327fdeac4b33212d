package io.github.backpressure.executor;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;

import com.sun.net.httpserver.HttpServer;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RunningTask;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.constraint.TrackedTask;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** What must not take an executor past its bounds on tasks and threads. */
class ConcurrencyBoundTests {

	private static final TaskProfile ANY = new TaskProfile("any", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final List<String> events = new CopyOnWriteArrayList<>();

	private BackpressureExecutor single() {
		return this.executors.create(QueueSettings.elastic().maxConcurrency(1));
	}

	/** Submits a follow-up in each way, with and without stages that nobody waits for. */
	private void submitFollowUps(BackpressureExecutor executor, CompletableFuture<?> unrelated) {
		executor.execute(() -> this.events.add("execute"));
		var unused = executor.submit(() -> this.events.add("submit"), ANY).exceptionally((ex) -> false);
		var unusedToo = CompletableFuture.runAsync(() -> this.events.add("runAsync"), executor).thenRun(() -> {
		});
		var unusedJoint = CompletableFuture.allOf(unrelated, executor.submit(() -> this.events.add("allOf"), ANY));
	}

	private void assertFollowUpsRanLast() {
		eventually(() -> assertThat(this.events).containsExactly("parent", "execute", "submit", "runAsync", "allOf"));
	}

	/** Returns once the watchdog has started twenty awaited children of another queue. */
	private void letTheWatchdogTick() throws Exception {
		BackpressureExecutor other = single();
		for (int i = 0; i < 20; i++) {
			other.submit(() -> other.submit(() -> 0).get()).get();
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void followUpsWaitWhileTheirParentCallsAService(boolean paused) throws Exception {
		CompletableFuture<Boolean> called = new CompletableFuture<>();
		CompletableFuture<Boolean> answer = new CompletableFuture<>();
		HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
		server.createContext("/", (exchange) -> {
			called.complete(true);
			answer.join();
			exchange.sendResponseHeaders(204, -1);
			exchange.close();
		});
		server.start();
		try {
			BackpressureExecutor executor = single();
			URI uri = URI.create("http://localhost:" + server.getAddress().getPort());
			executor.submit(() -> {
				submitFollowUps(executor, new CompletableFuture<>());
				HttpClient.newHttpClient()
					.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.discarding());
				return this.events.add("parent");
			});
			called.get(30, TimeUnit.SECONDS);
			if (paused) {
				executor.queue().pause();
			}
			letTheWatchdogTick();
			answer.complete(true);
			executor.queue().resume();
			assertFollowUpsRanLast();
		}
		finally {
			answer.complete(true);
			server.stop(0);
		}
	}

	@Test
	void followUpsWaitWhileTheirParentWaitsForAFutureThatSharesAStageWithThem() throws Exception {
		BackpressureExecutor executor = single();
		CompletableFuture<Boolean> unrelated = new CompletableFuture<>();
		executor.submit(() -> {
			submitFollowUps(executor, unrelated);
			unrelated.join();
			return this.events.add("parent");
		});
		eventually(() -> assertThat(unrelated.getNumberOfDependents()).isEqualTo(2));
		letTheWatchdogTick();
		unrelated.complete(true);
		assertFollowUpsRanLast();
	}

	@Test
	void aWaitThatCannotBeProvedKeepsTheBoundAndIsReported() throws Exception {
		List<String> log = new CopyOnWriteArrayList<>();
		Logger logger = Logger.getLogger("io.github.backpressure.internal.engine");
		Handler handler = new StreamHandler() {

			@Override
			public synchronized void publish(LogRecord record) {
				log.add(record.getMessage());
			}

		};
		logger.addHandler(handler);
		try {
			BackpressureExecutor executor = single();
			executor.submit(() -> {
				submitFollowUps(executor, new CompletableFuture<>());
				this.executors.awaitRelease();
				return this.events.add("parent");
			}, new TaskProfile("Reports#build", 0, null));
			eventually(() -> assertThat(executor.queue().runningTasks()).filteredOn(RunningTask::stuck)
				.extracting(RunningTask::kind)
				.containsExactly("Reports#build"));
			eventually(() -> assertThat(log).filteredOn((line) -> line.contains("stalled: Reports#build")).hasSize(1));
			this.executors.release();
			assertFollowUpsRanLast();
			eventually(() -> assertThat(executor.queue().runningTasks()).isEmpty());
		}
		finally {
			logger.removeHandler(handler);
		}
	}

	@Test
	void noThreadsStartWhileWorkersQueueAtTheGate() throws Exception {
		// Workers enter the gate after their task, and this keeps each in there for a
		// moment.
		TaskTracker real = TaskTracker.create();
		TaskTracker congested = new TaskTracker() {

			@Override
			public void add(TrackedTask task) {
				real.add(task);
			}

			@Override
			public void remove(TrackedTask task) {
				real.remove(task);
				LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
			}

			@Override
			public List<TrackedTask> running() {
				return real.running();
			}

		};
		BackpressureExecutor executor = this.executors.create(QueueSettings.resourceConstraining().noThreshold("heap"),
				(builder) -> builder.strategy("open", (context) -> (head, conditions) -> null)
					.admission(Admission.builder(ResourceSampler.builder().build()).tracker(congested).build()));
		executor.queue().pause();
		List<Future<Integer>> futures = new ArrayList<>();
		for (int i = 0; i < 150; i++) {
			futures.add(executor.submit(() -> 1));
		}
		executor.queue().resume();
		for (Future<Integer> future : futures) {
			future.get();
		}
		assertThat(executor.queue().snapshot().threads()).isLessThan(30);
	}

	@Test
	void threadsAreGivenBackWhenNoMoreCanStart() throws Exception {
		AtomicInteger asked = new AtomicInteger();
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().maxConcurrency(100),
				(builder) -> builder.threadFactory((worker) -> {
					if (asked.incrementAndGet() > 20) {
						throw new OutOfMemoryError("unable to create native thread");
					}
					return new Thread(worker);
				}));
		List<Future<Boolean>> futures = new ArrayList<>();
		for (int i = 0; i < 40; i++) {
			futures.add(executor.submit(this.executors::awaitRelease));
		}
		eventually(() -> assertThat(asked).hasValueGreaterThan(20));
		letTheWatchdogTick();
		this.executors.release();
		for (Future<Boolean> future : futures) {
			assertThat(future.get()).isTrue();
		}
		await().atMost(Duration.ofSeconds(15)).until(() -> executor.queue().snapshot().threads() == 15);
	}

}
