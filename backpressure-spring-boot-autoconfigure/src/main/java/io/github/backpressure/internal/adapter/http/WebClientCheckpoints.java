package io.github.backpressure.internal.adapter.http;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.github.backpressure.internal.engine.ServiceCall;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.retry.Retry;

import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;

/**
 * Gives a task checkpoints in the calls of a {@link WebClient} that it subscribes to. An
 * event loop reads the response, so a paused task holds no thread: the next buffer is not
 * requested until the task may go on.
 */
final class WebClientCheckpoints implements ExchangeFilterFunction {

	/** A buffer is charged twice: for itself, and for what is decoded from it. */
	private static final int COPIES = 2;

	/** The most that a connector reads ahead: the JDK's takes 256 buffers of 16 KB. */
	private static final long READ_AHEAD = 256 * 16 * 1024;

	/** Reactor Netty stops reading once 32 chunks of 8 KB are queued. */
	private static final long NETTY_READ_AHEAD = 32 * 8 * 1024;

	private static final String NETTY_RESPONSE = "org.springframework.http.client.reactive.ReactorClientHttpResponse";

	@Override
	public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
		return Mono.defer(() -> {
			GatedTask task = GatedTask.current();
			ServiceCall service = ServiceCall.to(request.url());
			try {
				// Either is present only on a task's own thread, which may wait.
				GuardedExchange.beforeCall(task, service);
			}
			catch (IOException ex) {
				return Mono
					.error(new WebClientRequestException(ex, request.method(), request.url(), request.headers()));
			}
			Mono<ClientResponse> response = (task != null) ? exchange(request, next, task) : next.exchange(request);
			if (service != null) {
				response = response.doOnNext((answer) -> {
					if (isThrottled(answer)) {
						service.retryAfter(RetryAfterHeader.read(answer.headers().asHttpHeaders()));
					}
				});
			}
			return (task != null) ? guard(response, task) : response;
		});
	}

	/** Makes a call, and repeats it if the client's pool turns it away. */
	private static Mono<ClientResponse> exchange(ClientRequest request, ExchangeFunction next, GatedTask task) {
		FullPool pool = new FullPool(task, request.method());
		AtomicBoolean written = new AtomicBoolean();
		return next.exchange(ClientRequest.from(request).httpRequest((message) -> written.set(true)).build())
			.retryWhen(Retry.fixedDelay(Long.MAX_VALUE, FullPool.DELAY)
				.filter((failure) -> pool.mayRepeat(failure, !written.get()))
				.doBeforeRetry((signal) -> task.onAnswer(true)));
	}

	private static boolean isThrottled(ClientResponse response) {
		return GuardedExchange.isThrottled(response.statusCode(), response.headers().asHttpHeaders());
	}

	private static Mono<ClientResponse> guard(Mono<ClientResponse> exchange, GatedTask task) {
		RemoteCall call = task.beginRemoteCall();
		return exchange.doOnCancel(call::end).doOnError((ex) -> {
			task.onAnswer(ex instanceof WebClientRequestException);
			call.end();
		}).map((response) -> {
			task.onAnswer(isThrottled(response));
			boolean netty = response.body((message, context) -> message.getClass().getName().equals(NETTY_RESPONSE));
			long readAhead = netty ? NETTY_READ_AHEAD : READ_AHEAD;
			call.reserve(Math.min(readAhead, response.headers().contentLength().orElse(readAhead)));
			return response.mutate().body((body) -> guard(netty ? NettyBuffers.count(body, call) : body, call)).build();
		});
	}

	private static Flux<DataBuffer> guard(Flux<DataBuffer> body, RemoteCall call) {
		// Only a subscriber can give the connection back.
		Runnable discard = () -> body.onErrorComplete().subscribe(DataBufferUtils::release).dispose();
		Flux<DataBuffer> admitted = checkpoint(call, false).doOnCancel(discard).thenMany(body);
		return admitted.concatMap((buffer) -> {
			long nanos = call.receive((long) COPIES * buffer.readableByteCount(), false);
			return (nanos == 0) ? Mono.just(buffer) : Mono.just(buffer).concatWith(pause(nanos, call, false));
		}, 0)
			.concatWith(checkpoint(call, true))
			.doOnDiscard(DataBuffer.class, DataBufferUtils::release)
			.doFinally((signal) -> call.end());
	}

	private static Mono<DataBuffer> checkpoint(RemoteCall call, boolean last) {
		return Mono.defer(() -> pause(call.receive(0, last), call, last));
	}

	/** Returns what completes, empty, once the task may go on. */
	private static Mono<DataBuffer> pause(long nanos, RemoteCall call, boolean last) {
		return Mono.just(nanos)
			.expand((left) -> (left == 0) ? Mono.empty()
					: resumptionOrTimeout(call, left).map((tick) -> call.receive(0, last)))
			.then(Mono.empty());
	}

	private static Mono<Boolean> resumptionOrTimeout(RemoteCall call, long nanos) {
		return Mono.fromFuture(call.resumption(), true)
			.publishOn(Schedulers.parallel())
			.timeout(Duration.ofNanos(nanos), Mono.just(false));
	}

}
