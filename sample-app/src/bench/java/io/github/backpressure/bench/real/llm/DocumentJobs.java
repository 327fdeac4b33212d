package io.github.backpressure.bench.real.llm;

import java.util.concurrent.CompletableFuture;

import io.github.backpressure.bench.harness.BenchApplication;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.MediaType;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.Assert;
import org.springframework.web.reactive.function.client.WebClient;

/** Fetches a document and has a model summarize it, through Boot's WebClient. */
@Async(BenchApplication.EXECUTOR)
public class DocumentJobs {

	private static final int MAX_DOCUMENT_BYTES = 16 << 20;

	private final WebClient client;

	private final JdbcClient jdbc;

	DocumentJobs(WebClient.Builder builder, JdbcClient jdbc, @Value("${server.url}") String url) {
		this.client = builder.baseUrl(url)
			.codecs((codecs) -> codecs.defaultCodecs().maxInMemorySize(MAX_DOCUMENT_BYTES))
			.build();
		this.jdbc = jdbc;
	}

	public CompletableFuture<?> summarize(int kilobytes, int latencyMillis) {
		String document = this.client.get()
			.uri("/documents/{kilobytes}", kilobytes)
			.retrieve()
			.bodyToMono(String.class)
			.block();
		Assert.state(document != null && document.length() == kilobytes * 1024, "The document is incomplete");
		Prompt prompt = new Prompt("Summarize this document.", document);
		Completion summary = this.client.post()
			.uri("/completions/{millis}", latencyMillis)
			.contentType(MediaType.APPLICATION_JSON)
			.bodyValue(prompt)
			.retrieve()
			.bodyToMono(Completion.class)
			.single()
			.block()
			.checkedAgainst(prompt);
		this.jdbc.sql("insert into totals values ('summary', ?)").param(summary.text().length()).update();
		return CompletableFuture.completedFuture(summary);
	}

}
