package com.example.consumer;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

import io.github.backpressure.async.TaskLoad;

import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Component;

/** Each job answers with the thread that it ran on. */
@Component
public class Jobs {

	@Async("work")
	public CompletableFuture<Thread> work(CountDownLatch release) throws InterruptedException {
		release.await();
		return CompletableFuture.completedFuture(Thread.currentThread());
	}

	@Async("reports")
	@TaskLoad(heap = "#bytes")
	public CompletableFuture<Thread> report(int bytes) {
		return CompletableFuture.completedFuture(Thread.currentThread());
	}

	@Async("reports")
	public CompletableFuture<Thread> gated(Runnable work) {
		work.run();
		return CompletableFuture.completedFuture(Thread.currentThread());
	}

	@Async
	public CompletableFuture<Thread> bare() {
		return CompletableFuture.completedFuture(Thread.currentThread());
	}

}
