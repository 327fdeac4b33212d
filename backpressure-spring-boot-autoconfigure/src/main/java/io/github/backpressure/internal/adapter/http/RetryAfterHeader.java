package io.github.backpressure.internal.adapter.http;

import java.time.Duration;
import java.time.Instant;

import org.springframework.http.HttpHeaders;

/**
 * Reads {@code Retry-After}, which is a number of seconds or a date (RFC 9110, 10.2.3).
 */
final class RetryAfterHeader {

	private RetryAfterHeader() {
	}

	/** Returns the wait that a response asks for; zero if it has no valid header. */
	static Duration read(HttpHeaders headers) {
		String value = headers.getFirst(HttpHeaders.RETRY_AFTER);
		if (value == null) {
			return Duration.ZERO;
		}
		if (value.strip().matches("\\d+")) {
			// As a double, a number of any length ends up within the range of a long.
			return Duration.ofSeconds((long) Double.parseDouble(value));
		}
		try {
			// The server's own date keeps a difference between the clocks out of it.
			long now = (headers.getDate() >= 0) ? headers.getDate() : Instant.now().toEpochMilli();
			return Duration.ofMillis(headers.getFirstDate(HttpHeaders.RETRY_AFTER) - now);
		}
		catch (IllegalArgumentException notADate) {
			return Duration.ZERO;
		}
	}

}
