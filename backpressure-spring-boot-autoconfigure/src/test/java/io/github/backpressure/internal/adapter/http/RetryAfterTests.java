package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.sun.net.httpserver.HttpServer;
import io.github.backpressure.Hold;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Queues;
import io.github.backpressure.Rate;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.client.CheckpointInterceptor;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.executor.StoppedMachine;
import io.github.backpressure.executor.TestExecutors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.mock.http.client.MockClientHttpResponse;
import org.springframework.web.client.RestClient;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** The path of a mock request is the answer that it gets. */
class RetryAfterTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final StoppedMachine machine = new StoppedMachine();

	private final List<String> called = new CopyOnWriteArrayList<>();

	private final List<Thread> callers = new CopyOnWriteArrayList<>();

	private final RestClient client = RestClient.builder()
		.requestFactory(this::request)
		.requestInterceptor(new CheckpointInterceptor())
		.build();

	/** The path is the status, and then the header if there is one. */
	private ClientHttpRequest request(URI uri, HttpMethod method) {
		return new MockClientHttpRequest(method, uri) {

			@Override
			protected ClientHttpResponse executeInternal() {
				RetryAfterTests.this.called.add(uri.getHost());
				String[] answer = uri.getPath().split("/", -1);
				ClientHttpResponse response = new MockClientHttpResponse(new byte[0], Integer.parseInt(answer[1]));
				Stream.of(answer).skip(2).forEach((wait) -> response.getHeaders().set(HttpHeaders.RETRY_AFTER, wait));
				return response;
			}

		};
	}

	private static int get(RestClient client, String target) {
		return client.get().uri("http://" + target).exchange((request, response) -> response.getStatusCode().value());
	}

	private Future<Integer> call(BackpressureExecutor executor, String kind, String key, String target) {
		return executor.submit(() -> {
			this.callers.add(Thread.currentThread());
			return get(this.client, target);
		}, new TaskProfile(kind, 0, null, key));
	}

	private void awaitWaiting(int tasks) {
		eventually(() -> assertThat(this.callers.stream().distinct().map(LockSupport::getBlocker))
			.filteredOn((blocker) -> blocker != null && blocker.getClass().getSimpleName().equals("RetryAfter"))
			.hasSize(tasks));
	}

	/** Moves the clock just far enough for the rate, until the task has ended. */
	private void finish(Future<?> task) throws Exception {
		eventually(() -> {
			this.machine.advance(Duration.ofNanos(2000));
			assertThat(task).isDone();
		});
		task.get();
	}

	static Stream<QueueSettings> obeying() {
		return Stream.of(rated(), QueueSettings.resourceConstraining().minConcurrency(4))
			.map(QueueSettings.Builder::build);
	}

	private static QueueSettings.Builder rated() {
		return QueueSettings.elastic().rate(Rate.parse("1000000/s"));
	}

	@ParameterizedTest
	@MethodSource("obeying")
	void callsToTheHostWaitAndOthersGoOn(QueueSettings settings) throws Exception {
		BackpressureExecutor executor = this.executors.create(settings.toBuilder(), this.machine);
		finish(call(executor, "job", null, "a.test/429/3"));
		this.machine.advance(Duration.ofMillis(2800));
		Future<?> held = call(executor, "job", null, "a.test/200");
		awaitWaiting(1);
		finish(call(executor, "job", null, "b.test/200"));
		assertThat(executor.queue().snapshot().heldBy().resource()).isEqualTo("retry-after");
		assertThat(executor.queue().usage().heldBy().resource()).isEqualTo("retry-after");
		assertThat(this.called).containsExactly("a.test", "b.test");

		this.machine.advance(Duration.ofMillis(200));
		finish(held);
	}

	@ParameterizedTest
	@MethodSource("obeying")
	void aKeysTasksWaitWithoutAThreadAndOtherKeysGoOn(QueueSettings settings) throws Exception {
		BackpressureExecutor executor = this.executors.create(settings.toBuilder(), this.machine);
		finish(call(executor, "job", "one", "a.test/503/3"));
		Future<?> held = call(executor, "job", "one", "b.test/200");
		finish(call(executor, "job", "two", "a.test/200"));
		assertThat(executor.queue().snapshot().queued()).isOne();
		assertThat(executor.queue().snapshot().heldBy().resource()).isEqualTo("retry-after");

		this.machine.advance(Duration.ofSeconds(3));
		finish(held);
	}

	@Test
	void waitingTasksLeaveAWorkerToOtherMethodsAndThenKeepToTheRate() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().maxConcurrency(3).rate(Rate.parse("1/s")), this.machine);
		call(executor, "job", null, "a.test/429/30").get(30, TimeUnit.SECONDS);
		IntStream.range(0, 3).forEach((i) -> call(executor, "job", null, "a.test/200"));
		for (int waiting = 1; waiting <= 2; waiting++) {
			this.machine.advance(Duration.ofSeconds(2));
			awaitWaiting(waiting);
		}
		Future<?> other = call(executor, "other", null, "b.test/200");
		this.machine.advance(Duration.ofSeconds(2));
		other.get(30, TimeUnit.SECONDS);

		executor.queue().pause();
		this.machine.advance(Duration.ofSeconds(30));
		eventually(() -> assertThat(this.called).hasSize(3));
		eventually(() -> assertThat(executor.queue().usage().heldBy()).isNotNull()
			.extracting(Hold::resource)
			.isEqualTo("rate"));
		awaitWaiting(1);
		executor.queue().reconfigure((settings) -> settings.rate(null));
	}

	@Test
	void aRetryWaitsAtMostAMinuteWhichItsTimeoutDoesNotCount() throws Exception {
		BackpressureExecutor executor = this.executors.create(rated().timeout(Duration.ofSeconds(10)), this.machine);
		Future<Integer> task = executor.submit(() -> {
			this.callers.add(Thread.currentThread());
			get(this.client, "a.test/429/86400");
			return get(this.client, "a.test/200");
		}, new TaskProfile("job", 0, null, "one"));
		awaitWaiting(1);
		Future<?> clock = executor.submit(() -> new CompletableFuture<>().get());
		this.machine.advance(Duration.ofMillis(1));
		eventually(() -> assertThat(executor.queue().snapshot().running()).isEqualTo(2));
		eventually(() -> {
			this.machine.advance(Duration.ofMillis(50));
			assertThat(clock).as("a later task that hangs").isDone();
		});
		assertThat(task).isNotDone();

		this.machine.advance(Duration.ofSeconds(60).minusNanos(this.machine.nanoTime()));
		assertThat(task.get(30, TimeUnit.SECONDS)).isEqualTo(200);
	}

	@ParameterizedTest
	@MethodSource("obeying")
	void cancellingEndsTheWait(QueueSettings settings) throws Exception {
		BackpressureExecutor executor = this.executors.create(settings.toBuilder(), this.machine);
		finish(call(executor, "job", null, "a.test/429/30"));
		this.machine.advance(Duration.ofSeconds(1));
		Future<?> held = call(executor, "job", null, "a.test/200");
		awaitWaiting(1);

		held.cancel(true);
		eventually(() -> assertThat(executor.queue().snapshot().running()).isZero());
		assertThat(this.called).hasSize(1);
	}

	@ParameterizedTest
	@ValueSource(strings = { "202/30", "429", "429/soon", "429/-5", "429/0" })
	void otherAnswersHoldNothing(String answer) throws Exception {
		BackpressureExecutor executor = this.executors.create(rated(), this.machine);
		finish(call(executor, "job", null, "a.test/" + answer));
		finish(call(executor, "job", null, "a.test/200"));
	}

	@Test
	void otherExecutorsIgnoreTheHeader() throws Exception {
		for (QueueSettings.Builder settings : List.of(QueueSettings.elastic(),
				QueueSettings.resourceConstraining().observeOnly(true))) {
			BackpressureExecutor executor = this.executors.create(settings, this.machine);
			finish(call(executor, "job", null, "a.test/429/30"));
			finish(call(executor, "job", null, "a.test/200"));
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', value = { "120|120", "99999999999999999999999|9223372036854775807",
			"Sun, 06 Nov 1994 08:49:37 GMT|7", "1.5|0" })
	void theHeaderIsSecondsOrADateOnTheServersClock(String value, long seconds) {
		HttpHeaders headers = new HttpHeaders();
		headers.setDate(Instant.parse("1994-11-06T08:49:30Z"));
		headers.set(HttpHeaders.RETRY_AFTER, value);
		assertThat(RetryAfterHeader.read(headers)).isEqualTo(Duration.ofSeconds(seconds));
	}

	@ParameterizedTest
	@ValueSource(strings = { "rate", "per-key.rate" })
	void aRateAloneMakesAClientBeanObey(String setting) {
		this.app.with("executors.api." + setting + "=100/s")
			.withBean(RestClient.class, () -> RestClient.builder().requestFactory(this::request).build())
			.run((context) -> {
				ExecutorService executor = context.getBean("api", ExecutorService.class);
				assertThat(executor.submit(() -> {
					get(context.getBean(RestClient.class), "a.test/429/60");
					return context.getBean(Queues.class).find("api").orElseThrow().snapshot().heldBy().resource();
				}).get(30, TimeUnit.SECONDS)).isEqualTo("retry-after");
			});
	}

	/** Apache's client repeats the call by itself, and Spring sees only that answer. */
	@Test
	void anAnswerThatApachesClientKeepsToItselfCounts() throws IOException {
		HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
		server.createContext("/", (exchange) -> {
			exchange.getResponseHeaders().set(HttpHeaders.RETRY_AFTER, "60");
			exchange.sendResponseHeaders(429, -1);
			exchange.close();
		});
		server.start();
		try {
			this.app.with("executors.api.rate=100/s")
				.withBean(ClientHttpRequestFactoryBuilder.class, ClientHttpRequestFactoryBuilder::httpComponents)
				.run((context) -> {
					RestClient apache = RestClient.builder()
						.requestFactory(context.getBean(ClientHttpRequestFactoryBuilder.class).build())
						.build();
					Future<?> task = context.getBean("api", ExecutorService.class)
						.submit(() -> get(apache, "localhost:" + server.getAddress().getPort()));
					eventually(() -> assertThat(
							context.getBean(Queues.class).find("api").orElseThrow().snapshot().heldBy())
						.isNotNull()
						.extracting(Hold::resource)
						.isEqualTo("retry-after"));
					assertThat(task.cancel(true)).isTrue();
				});
		}
		finally {
			server.stop(0);
		}
	}

}
