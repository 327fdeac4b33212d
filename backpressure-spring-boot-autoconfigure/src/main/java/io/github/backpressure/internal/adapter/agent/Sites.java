package io.github.backpressure.internal.adapter.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.matcher.ElementMatcher;
import org.jspecify.annotations.Nullable;

import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.namedOneOf;
import static net.bytebuddy.matcher.ElementMatchers.takesArguments;

/**
 * Where the agent hooks in. Of nested waits only the outermost counts, so a layer over
 * the socket is listed to move the pause out of its lock or its timeout.
 */
final class Sites {

	private Sites() {
	}

	static List<Site> all() {
		String channel = "sun.nio.ch.SocketChannelImpl";
		var read = named("read").<MethodDescription>and(takesArguments(3));
		List<Site> sites = new ArrayList<>(
				List.of(around("java.net.Socket", named("connect").and(takesArguments(2)), SocketWaits::connect),
						around("java.net.Socket$SocketInputStream", read, SocketWaits::read),
						around("java.net.Socket$SocketOutputStream", named("write").and(takesArguments(3)),
								SocketWaits::write),
						around(channel, namedOneOf("connect", "blockingConnect"), SocketWaits::connect),
						around(channel, namedOneOf("read", "blockingRead"), SocketWaits::read),
						around(channel, namedOneOf("write", "blockingWriteFully"), SocketWaits::write),
						// These hold the connection's locks while they read from the
						// socket.
						around("sun.security.ssl.SSLSocketImpl", named("startHandshake"), SocketWaits::connect),
						around("sun.security.ssl.SSLSocketImpl$AppInputStream", read, SocketWaits::readBuffered)));
		// OkHttp's read timeout is a watchdog around the socket's read. Newest first.
		for (String source : List.of("okio.internal.DefaultSocket$SocketSource", "okio.AsyncTimeout$source$1",
				"okio.AsyncTimeout$2")) {
			sites.add(around(source, named("read"), SocketWaits::read));
		}
		if (ModuleLayer.boot().findModule("java.net.http").isPresent()) {
			sites.add(new Site("jdk.internal.net.http.HttpClientImpl", named("sendAsync").and(takesArguments(4)),
					Advices.Send.class, HttpClientWaits::send));
			sites.add(around("java.util.concurrent.CompletableFuture", named("waitingGet"), HttpClientWaits::join));
			sites.add(new Site("jdk.internal.net.http.ResponseSubscribers$HttpResponseInputStream", named("current"),
					Advices.ReadBody.class, HttpClientWaits::read));
		}
		return sites;
	}

	private static Site around(String type, ElementMatcher<? super MethodDescription> methods,
			Function<Object, @Nullable Object> hook) {
		return new Site(type, methods, Advices.Around.class, hook);
	}

}
