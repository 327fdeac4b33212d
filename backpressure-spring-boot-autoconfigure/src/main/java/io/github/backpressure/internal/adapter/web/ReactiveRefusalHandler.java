package io.github.backpressure.internal.adapter.web;

import java.time.Duration;

import reactor.core.publisher.Mono;

import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;

/** Answers a refusal with 503 in WebFlux, where no controller's handler has. */
public record ReactiveRefusalHandler(Duration retryAfter) implements WebExceptionHandler, Ordered {

	@Override
	public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
		ServerHttpResponse response = exchange.getResponse();
		if (response.isCommitted() || !Unavailable.answers(failure)) {
			return Mono.error(failure);
		}
		byte[] body = Unavailable.body();
		response.setStatusCode(HttpStatus.SERVICE_UNAVAILABLE);
		response.getHeaders().set(HttpHeaders.RETRY_AFTER, Unavailable.retryAfter(this.retryAfter));
		response.getHeaders().setContentType(MediaType.APPLICATION_PROBLEM_JSON);
		response.getHeaders().setContentLength(body.length);
		return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
	}

	/**
	 * The order of Boot's catch-all handler. Ties go by registration: first the
	 * application's, then this, then Boot's.
	 */
	@Override
	public int getOrder() {
		return -1;
	}

}
