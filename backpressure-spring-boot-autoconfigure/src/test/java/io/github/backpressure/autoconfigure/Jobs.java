package io.github.backpressure.autoconfigure;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

import org.springframework.scheduling.annotation.Async;

/** Runs what it is given on the executor {@code work}, with each kind of return type. */
public class Jobs {

	@Async("work")
	public void fire(Callable<?> body) throws Exception {
		body.call();
	}

	@Async("work")
	public <T> Future<T> future(Callable<T> body) throws Exception {
		return CompletableFuture.completedFuture(body.call());
	}

	@Async("work")
	public <T> CompletableFuture<T> completable(Callable<T> body) throws Exception {
		return CompletableFuture.completedFuture(body.call());
	}

	@Async
	public CompletableFuture<String> bareThreadName() {
		return CompletableFuture.completedFuture(Thread.currentThread().getName());
	}

}
