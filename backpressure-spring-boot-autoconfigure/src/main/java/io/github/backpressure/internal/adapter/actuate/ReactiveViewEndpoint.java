package io.github.backpressure.internal.adapter.actuate;

import io.github.backpressure.Queues;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.env.Environment;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;

/**
 * The {@link ViewEndpoint} of a WebFlux application. It reaches the response through a
 * {@link ServerWebExchangeContextFilter}.
 */
@WebEndpoint(id = ViewEndpoint.ID)
public class ReactiveViewEndpoint extends ViewEndpoint {

	public ReactiveViewEndpoint(Environment environment, Queues queues, PressureWatch watch) {
		super(environment, queues, watch);
	}

	/** Returns the page. Its first use reads files, which an event loop must not do. */
	@ReadOperation(produces = HTML)
	public Mono<String> page() {
		return Mono.deferContextual((context) -> {
			ViewPage page = this.page.get();
			ServerWebExchangeContextFilter.getExchange(context)
				.ifPresent((exchange) -> exchange.getResponse().getHeaders().set(POLICY_HEADER, page.policy()));
			return Mono.just(page.html());
		}).subscribeOn(Schedulers.boundedElastic());
	}

}
