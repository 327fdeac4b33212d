package io.github.backpressure.sample;

import java.time.Duration;
import java.util.List;

import io.github.backpressure.Outcome;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.test.annotation.DirtiesContext;

import static org.assertj.core.api.Assertions.assertThat;

class SampleApplicationTests extends RunningSample {

	@BeforeEach
	void awaitTheJobsOfEarlierTests() throws Exception {
		this.queues.awaitIdle(Duration.ofSeconds(60));
	}

	@Test
	void anAcceptedJobSendsItsThumbnailToTheGateway(@Autowired PushGateway gateway) {
		long sent = queue("notifications").snapshot().count(Outcome.COMPLETED);
		assertThat(post("/photos/7/thumbnail").getStatusCode()).isEqualTo(HttpStatus.ACCEPTED);
		eventually().until(() -> queue("notifications").snapshot().count(Outcome.COMPLETED) > sent);
		assertThat(Images.decode(gateway.lastMessage()).getWidth()).isEqualTo(ThumbnailService.WIDTH);
	}

	@Test
	@DirtiesContext
	void aFloodFillsTheQueueAndShowsEverywhere() {
		queue("thumbnails").pause();
		assertThat(post("/flood").getBody()).isEqualTo("{\"accepted\":500,\"refused\":100}");
		ResponseEntity<String> refusal = post("/photos/7/thumbnail");
		assertThat(refusal.getStatusCode()).isEqualTo(HttpStatus.SERVICE_UNAVAILABLE);
		assertThat(refusal.getHeaders().getFirst(HttpHeaders.RETRY_AFTER)).isNotNull();
		assertThat(get("/actuator/queues/thumbnails").getBody()).contains("\"queued\":500", "\"rejected\":101");
		eventually().untilAsserted(() -> {
			ResponseEntity<String> health = get("/actuator/health");
			assertThat(health.getStatusCode()).isEqualTo(HttpStatus.OK);
			assertThat(health.getBody()).contains("\"BACKPRESSURE\"");
			assertThat(get("/actuator/prometheus").getBody()).contains("backpressure_queued{queue=\"thumbnails\"} 500");
		});
	}

	@Test
	void theComparisonRunsOnBootsOwnExecutor(@Autowired ThreadPoolTaskExecutor boots) {
		long submitted = queue("thumbnails").snapshot().submitted();
		assertThat(post("/default-executor/flood?count=2").getBody()).isEqualTo("{\"accepted\":2,\"refused\":0}");
		eventually().until(() -> boots.getThreadPoolExecutor().getCompletedTaskCount() == 2);
		assertThat(queue("thumbnails").snapshot().submitted()).isEqualTo(submitted);
	}

	@Test
	@DirtiesContext
	void floodsCannotPileUpOnBootsExecutor() {
		assertThat(post("/default-executor/flood?count=5000").getStatusCode()).isEqualTo(HttpStatus.OK);
		assertThat(post("/default-executor/flood?count=5000").getStatusCode()).isEqualTo(HttpStatus.CONFLICT);
	}

	@ParameterizedTest
	@ValueSource(strings = { "0", "-1", "5001", "many", "99999999999" })
	void aBadCountIsRefusedByName(String count) {
		for (String path : List.of("/flood", "/default-executor/flood")) {
			ResponseEntity<String> response = post(path + "?count=" + count);
			assertThat(response.getStatusCode()).isEqualTo(HttpStatus.BAD_REQUEST);
			assertThat(response.getBody()).contains("count");
		}
	}

	@Test
	@DirtiesContext
	void aStoppedFloodAccountsForEveryJob() {
		queue("thumbnails").pause();
		post("/flood");
		assertThat(get("/comparison").getBody()).contains("\"unfinished\":500,\"refused\":100");
		delete("/flood");
		assertThat(get("/comparison").getBody()).contains(
				"\"unfinished\":0,\"refused\":100,\"completed\":0,\"failed\":0,\"discarded\":0,\"cancelled\":500");
		assertThat(queue("thumbnails").snapshot().queued()).isZero();
	}

	@ParameterizedTest
	@ValueSource(strings = { "/", "/view/view.js", "/view/uplot/uPlot.iife.min.js", "/actuator/backpressure",
			"/photos/-1/icon" })
	void servesWhatThePageNeeds(String path) {
		assertThat(get(path).getStatusCode()).isEqualTo(HttpStatus.OK);
	}

}
