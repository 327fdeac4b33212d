package io.github.backpressure.internal.adapter.agent;

import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.http.HttpClient;
import java.net.http.HttpResponse.BodyHandler;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;
import org.jspecify.annotations.Nullable;

/**
 * The hooks for the JDK's {@link HttpClient}, whose own threads read its sockets. A task
 * waits for it on a future, and then perhaps in a body's stream.
 * <p>
 * A client that has had an HTTP/2 response is left alone. Its calls share a connection,
 * whose window the unread bodies of paused tasks would use up.
 */
final class HttpClientWaits {

	/** The requests that the thread has sent since it last waited for a future. */
	private static final ThreadLocal<@Nullable WeakReference<PendingResponses>> pending = new ThreadLocal<>();

	private static final Set<Object> multiplexing = Collections
		.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

	private HttpClientWaits() {
	}

	static @Nullable BodyHandler<?> send(Object clientAndHandler) {
		GatedTask task = SocketWaits.unguardedTask();
		Object[] arguments = (Object[]) clientAndHandler;
		if (task == null || !(arguments[1] instanceof BodyHandler<?> handler) || multiplexing.contains(arguments[0])) {
			return null;
		}
		PendingResponses responses = pendingOf(task);
		if (responses == null) {
			responses = new PendingResponses(task);
			pending.set(new WeakReference<>(responses));
		}
		return holding(handler, arguments[0], responses);
	}

	private static <T> BodyHandler<T> holding(BodyHandler<T> handler, Object client, PendingResponses responses) {
		return (response) -> {
			responses.onHeaders();
			if (response.version() == HttpClient.Version.HTTP_1_1) {
				return responses.hold(handler.apply(response));
			}
			multiplexing.add(client);
			return handler.apply(response);
		};
	}

	/** Comes before a thread parks on any future, which it then does as usual. */
	static @Nullable Object join(Object future) {
		GatedTask task = SocketWaits.unguardedTask();
		PendingResponses responses = (task != null) ? pendingOf(task) : null;
		if (responses != null) {
			pending.remove();
			responses.awaitHeaders((CompletableFuture<?>) future);
		}
		return null;
	}

	static @Nullable Object read(Object bodyAndSubscription) {
		GatedTask task = SocketWaits.unguardedTask();
		Object[] arguments = (Object[]) bodyAndSubscription;
		InputStream body = (InputStream) arguments[0];
		return (task != null && arguments[1] instanceof PendingResponses.Demand && SocketWaits.needsBuffer(body))
				? SocketWaits.begin(task, Wait.STREAM, body) : null;
	}

	private static @Nullable PendingResponses pendingOf(GatedTask task) {
		WeakReference<PendingResponses> reference = pending.get();
		PendingResponses responses = (reference != null) ? reference.get() : null;
		return (responses != null && responses.areAwaitedBy(task)) ? responses : null;
	}

}
