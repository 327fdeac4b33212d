package io.github.backpressure.sample;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;

/** Makes an application accept requests and answer none, as a frozen JVM does. */
final class Freezer implements Filter {

	private volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);

	void during(Runnable check) {
		this.thawed = new CompletableFuture<>();
		try {
			check.run();
		}
		finally {
			this.thawed.complete(null);
		}
	}

	@Override
	public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
			throws IOException, ServletException {
		this.thawed.join();
		chain.doFilter(request, response);
	}

}
