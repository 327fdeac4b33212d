package io.github.backpressure.internal.adapter.http;

import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.executor.TestExecutors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;

class NestedCallTests {

	/** What Apache's client has by default for one host. */
	private static final int CONNECTIONS = 5;

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	@Test
	void tasksBeyondTheBaselineMayCallWhileTheirResponsesHoldEveryConnection() throws Exception {
		HttpComponentsClientHttpRequestFactory apache = new HttpComponentsClientHttpRequestFactory();
		try (LoopbackServer server = new LoopbackServer()) {
			RestClient client = RestClient.builder()
				.baseUrl(server.uri(1000))
				.requestFactory(CheckpointRequestFactory.around(apache))
				.build();
			BackpressureExecutor executor = this.executors.create(QueueSettings.resourceConstraining()
				.noThreshold("cpu")
				.noThreshold("heap")
				.baselineConcurrency(2)
				.minConcurrency(CONNECTIONS));
			Phaser allOpen = new Phaser(CONNECTIONS);
			List<Future<String>> tasks = Stream
				.generate(() -> executor.submit(() -> client.get().exchange((request, outer) -> {
					allOpen.arriveAndAwaitAdvance();
					return client.get().retrieve().body(String.class) + outer.bodyTo(String.class);
				})))
				.limit(CONNECTIONS)
				.toList();
			for (Future<String> task : tasks) {
				assertThat(task.get(30, TimeUnit.SECONDS)).hasSize(2000);
			}
		}
		finally {
			apache.destroy();
		}
	}

}
