package io.github.backpressure.kafka;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.Refusal;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

import org.springframework.kafka.listener.adapter.HandlerAdapter;
import org.springframework.kafka.listener.adapter.InvocationResult;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.invocation.InvocableHandlerMethod;
import org.springframework.util.ClassUtils;

/**
 * Stands between the adapter and the listener method, the one place where the method's
 * future can be seen, and gives it to the {@link ListenerCall}.
 */
final class FutureTap extends HandlerAdapter {

	private static final boolean REACTOR_PRESENT = ClassUtils.isPresent("reactor.core.publisher.Mono",
			FutureTap.class.getClassLoader());

	private final HandlerAdapter target;

	FutureTap(HandlerAdapter target) {
		// The superclass wants a method, and every use of it is overridden.
		super(new InvocableHandlerMethod(target, ClassUtils.getMethod(Object.class, "toString")));
		this.target = target;
	}

	@Override
	public @Nullable Object invoke(Message<?> message, @Nullable Object... arguments) throws Exception {
		ListenerCall call = Arrays.stream(arguments)
			.filter(ListenerCall.class::isInstance)
			.map(ListenerCall.class::cast)
			.findFirst()
			.orElseThrow();
		try {
			return follow(this.target.invoke(message, arguments), call);
		}
		catch (Exception ex) {
			if (Refusal.find(ex).isEmpty()) {
				throw ex;
			}
			// Kept from the listener's own error handler, which might swallow it.
			call.end(ex);
			return null;
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored") // The adapter looks at its type.
	private static @Nullable Object follow(@Nullable Object result, ListenerCall call) {
		if (result instanceof InvocationResult wrapper) {
			return new InvocationResult(follow(wrapper.result(), call), wrapper.sendTo(), wrapper.messageReturnType());
		}
		if (REACTOR_PRESENT && result instanceof Mono<?> mono) {
			return call.follow(mono.toFuture());
		}
		return (result instanceof CompletableFuture<?> future) ? call.follow(future) : result;
	}

	@Override
	public boolean isAsyncReplies() {
		return this.target.isAsyncReplies();
	}

	@Override
	public String getMethodAsString(Object payload) {
		return this.target.getMethodAsString(payload);
	}

	@Override
	public Object getBean() {
		return this.target.getBean();
	}

	@Override
	public @Nullable InvocationResult getInvocationResultFor(Object result, @Nullable Object payload) {
		return this.target.getInvocationResultFor(result, payload);
	}

}
