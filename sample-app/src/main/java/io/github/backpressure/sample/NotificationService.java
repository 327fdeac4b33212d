package io.github.backpressure.sample;

import java.time.Duration;

import org.springframework.http.MediaType;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

/** Sends each thumbnail to its owner through a push gateway, with a blocking call. */
@Service
class NotificationService {

	private static final Duration TIMEOUT = Duration.ofSeconds(5);

	private final RestClient gateway;

	NotificationService(PushGateway gateway) {
		SimpleClientHttpRequestFactory requests = new SimpleClientHttpRequestFactory();
		requests.setConnectTimeout(TIMEOUT);
		requests.setReadTimeout(TIMEOUT);
		this.gateway = RestClient.builder().baseUrl(gateway.url()).requestFactory(requests).build();
	}

	@Async("notifications")
	void send(long photoId, byte[] thumbnail) {
		this.gateway.post()
			.uri("/photos/{id}", photoId)
			.contentType(MediaType.IMAGE_JPEG)
			.body(thumbnail)
			.retrieve()
			.toBodilessEntity();
	}

}
