package io.github.backpressure.bench.clients;

import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.bench.harness.BenchApplication;

import org.springframework.scheduling.annotation.Async;
import org.springframework.util.Assert;

/** Makes one call, and decodes the start of its answer. */
class ClientJobs {

	/** A backlog that outlasts a trial. */
	static final int CAPACITY = 30_000;

	@Async(BenchApplication.EXECUTOR)
	CompletableFuture<?> fetch(Call call, int bytes) throws Exception {
		byte[] answer = call.fetch(bytes);
		Assert.state(answer.length == bytes, "The answer is incomplete");
		String text = new String(answer, 0, Math.min(bytes, Call.USUAL_BYTES), StandardCharsets.UTF_8);
		return CompletableFuture.completedFuture(text.hashCode());
	}

}
