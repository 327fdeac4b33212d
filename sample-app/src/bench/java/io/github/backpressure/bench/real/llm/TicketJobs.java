package io.github.backpressure.bench.real.llm;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.bench.harness.BenchApplication;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.Assert;

/** Has a model draft the reply to a support ticket, through OkHttp. */
@Async(BenchApplication.EXECUTOR)
public class TicketJobs {

	private final OkHttpClient client = new OkHttpClient.Builder().readTimeout(Duration.ofMinutes(1)).build();

	private final JsonMapper json;

	private final JdbcClient jdbc;

	private final String url;

	TicketJobs(JsonMapper json, JdbcClient jdbc, @Value("${server.url}") String url) {
		this.json = json;
		this.jdbc = jdbc;
		this.url = url;
	}

	public CompletableFuture<?> draftReply(int sentences, int latencyMillis) {
		Prompt prompt = new Prompt("Draft a reply.", "My parcel has not arrived yet. ".repeat(sentences));
		Request request = new Request.Builder().url(this.url + "/completions/" + latencyMillis)
			.post(RequestBody.create(this.json.writeValueAsBytes(prompt), MediaType.get("application/json")))
			.build();
		try (Response response = this.client.newCall(request).execute()) {
			Assert.state(response.isSuccessful(), () -> "The model answered " + response.code());
			Completion reply = this.json.readValue(response.body().byteStream(), Completion.class)
				.checkedAgainst(prompt);
			this.jdbc.sql("insert into totals values ('reply', ?)").param(reply.text().length()).update();
			return CompletableFuture.completedFuture(reply);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
