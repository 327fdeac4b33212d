package com.example.consumer.clients;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;

import com.example.consumer.Check;
import com.example.consumer.Jobs;
import com.example.consumer.WatchedTask;
import com.sun.net.httpserver.HttpServer;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

import org.springframework.stereotype.Component;

import static org.assertj.core.api.Assertions.assertThat;

/** With the agent, clients that the application makes itself have checkpoints. */
@Component
record ClientCheck(Jobs jobs) implements Check {

	private static final Duration READ_TIMEOUT = Duration.ofSeconds(1);

	@Override
	public void whileFull() {
	}

	@Override
	public void afterRecovery() throws IOException {
		HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
		server.createContext("/", (exchange) -> {
			try (exchange) {
				// Long enough for the caller to be waiting by then.
				sleep(READ_TIMEOUT.dividedBy(4));
				exchange.sendResponseHeaders(200, 1);
				exchange.getResponseBody().write('x');
			}
		});
		server.start();
		try {
			String url = "http://127.0.0.1:" + server.getAddress().getPort();
			assertThat(WatchedTask.checkpointsOf(this.jobs, () -> callWithJdk(url))).containsOnlyOnce("REPLY");
			// Each pause outlasts the read timeout.
			assertThat(WatchedTask.checkpointsOf(this.jobs, () -> callWithOkHttp(url),
					() -> sleep(READ_TIMEOUT.plusMillis(200))))
				.contains("REPLY");
		}
		finally {
			server.stop(0);
		}
	}

	private static void callWithJdk(String url) {
		HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
		assertThat(HttpClient.newHttpClient().sendAsync(request, BodyHandlers.ofString()).join().body()).isEqualTo("x");
	}

	private static void callWithOkHttp(String url) {
		OkHttpClient client = new OkHttpClient.Builder().readTimeout(READ_TIMEOUT).build();
		try (Response response = client.newCall(new Request.Builder().url(url).build()).execute()) {
			assertThat(response.body().string()).isEqualTo("x");
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private static void sleep(Duration time) {
		try {
			Thread.sleep(time.toMillis());
		}
		catch (InterruptedException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
