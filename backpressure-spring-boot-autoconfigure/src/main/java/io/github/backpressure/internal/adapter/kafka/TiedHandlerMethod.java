package io.github.backpressure.internal.adapter.kafka;

import java.util.concurrent.CompletableFuture;

import io.github.backpressure.Refusal;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

import org.springframework.messaging.Message;
import org.springframework.messaging.handler.invocation.InvocableHandlerMethod;

/**
 * Stands between Spring's adapter and a listener method. Here the method's future can be
 * seen, and a failure of its work can be thrown as if the method had thrown it.
 */
final class TiedHandlerMethod extends InvocableHandlerMethod {

	private final InvocableHandlerMethod target;

	TiedHandlerMethod(InvocableHandlerMethod target) {
		super(target);
		this.target = target;
	}

	@Override
	@SuppressWarnings("FutureReturnValueIgnored") // Spring's adapter follows it.
	public @Nullable Object invoke(Message<?> message, @Nullable Object... arguments) throws Exception {
		for (Object argument : arguments) {
			if (argument instanceof ListenerCall call) {
				call.raiseFailure();
				return call.follow(() -> startWork(message, arguments));
			}
		}
		return this.target.invoke(message, arguments);
	}

	private @Nullable CompletableFuture<?> startWork(Message<?> message, @Nullable Object[] arguments)
			throws Exception {
		try {
			Object result = this.target.invoke(message, arguments);
			return (result == null || result instanceof CompletableFuture) ? (CompletableFuture<?>) result
					: ((Mono<?>) result).toFuture();
		}
		catch (Exception ex) {
			if (Refusal.find(ex).isEmpty()) {
				throw ex;
			}
			// Kept from the error handlers, which might give up on the record.
			return CompletableFuture.failedFuture(ex);
		}
	}

}
