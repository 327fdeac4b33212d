package io.github.backpressure.sample;

import java.util.List;

import io.github.backpressure.Outcome;
import org.junit.jupiter.api.Test;

import org.springframework.http.HttpStatus;

import static org.assertj.core.api.Assertions.assertThat;

class ChannelStageTests extends RunningSample {

	@Test
	void thumbnailsOfAnAlbumShareOneRender() {
		queue("albums").pause();
		List.of(1, 5, 9).forEach((photo) -> post("/photos/" + photo + "/thumbnail"));
		eventually().until(() -> queue("albums").snapshot().count(Outcome.COALESCED) == 2);
		queue("albums").resume();
		eventually()
			.untilAsserted(() -> assertThat(get("/albums/1").getBody()).isEqualTo("{\"photos\":3,\"renders\":1}"));
	}

	@Test
	void editsReachAFlakyIndexOnceAndInOrder() {
		queue("captions").pause();
		assertThat(post("/photos/7/caption?edit=1&text=Dawn").getBody()).contains("queued");
		assertThat(post("/photos/7/caption?edit=2&text=Dusk").getBody()).contains("queued");
		assertThat(post("/photos/7/caption?edit=1&text=Dawn").getBody()).contains("duplicate");
		queue("captions").resume();
		eventually().until(() -> queue("captions").usage().used() == 0);
		assertThat(get("/photos/7/caption").getBody()).isEqualTo("{\"text\":\"Dusk\",\"version\":2}");
		assertThat(get("/actuator/queues/captions").getBody()).contains("\"retried\":2", "\"freshness\":\"keep-all\"");
		assertThat(get("/actuator/prometheus").getBody())
			.contains("backpressure_channel_domain_total{event=\"duplicate\",queue=\"captions\"} 1");
	}

	@Test
	void aCaptionThatIsTooLongIsRefused() {
		assertThat(post("/photos/7/caption?edit=1&text=" + "x".repeat(201)).getStatusCode())
			.isEqualTo(HttpStatus.BAD_REQUEST);
	}

}
