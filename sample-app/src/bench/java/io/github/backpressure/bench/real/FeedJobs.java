package io.github.backpressure.bench.real;

import java.util.concurrent.CompletableFuture;

import tools.jackson.databind.JsonNode;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.Assert;
import org.springframework.web.client.RestClient;

import io.github.backpressure.bench.harness.BenchApplication;

/** Fetches a JSON feed, parses it to a tree, and stores a sum. */
@Async(BenchApplication.EXECUTOR)
class FeedJobs {

	private final RestClient bootClient;

	private final RestClient ownClient;

	private final JdbcClient jdbc;

	FeedJobs(RestClient.Builder builder, JdbcClient jdbc, @Value("${server.url}") String url) {
		this.bootClient = builder.baseUrl(url).build();
		this.ownClient = RestClient.create(url);
		this.jdbc = jdbc;
	}

	CompletableFuture<?> importFeed(int items, int latencyMillis) {
		return importWith(this.bootClient, items, latencyMillis);
	}

	CompletableFuture<?> importWithOwnClient(int items, int latencyMillis) {
		return importWith(this.ownClient, items, latencyMillis);
	}

	private CompletableFuture<?> importWith(RestClient client, int items, int latencyMillis) {
		JsonNode feed = client.get()
			.uri("/feeds/{items}/{millis}", items, latencyMillis)
			.retrieve()
			.body(JsonNode.class);
		Assert.state(feed != null && feed.size() == items, "The feed is incomplete");
		double total = 0;
		for (JsonNode item : feed) {
			total += item.path("price").asDouble() * item.path("stock").asInt();
		}
		this.jdbc.sql("insert into totals values ('feed', ?)").param(total).update();
		return CompletableFuture.completedFuture(total);
	}

}
