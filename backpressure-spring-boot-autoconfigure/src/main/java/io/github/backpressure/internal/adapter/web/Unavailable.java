package io.github.backpressure.internal.adapter.web;

import java.nio.charset.StandardCharsets;
import java.time.Duration;

import io.github.backpressure.Refusal;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * The answer to a refusal. It is the same for every queue and reason, since names, bounds
 * and loads are no business of a client, and so it needs no JSON library.
 */
final class Unavailable {

	private static final String PROBLEM = """
			{"type":"about:blank","title":"Service Unavailable","status":503,\
			"detail":"The service cannot take this work now. Try again later."}""";

	private Unavailable() {
	}

	/** A refusal that the application has given a status of its own is left alone. */
	static boolean answers(Throwable failure) {
		return Refusal.find(failure).isPresent() && !(failure instanceof ErrorResponse)
				&& !AnnotatedElementUtils.hasAnnotation(failure.getClass(), ResponseStatus.class);
	}

	static byte[] body() {
		return PROBLEM.getBytes(StandardCharsets.UTF_8);
	}

	static String retryAfter(Duration wait) {
		return Long.toString(wait.plusSeconds(1).minusNanos(1).toSeconds());
	}

}
