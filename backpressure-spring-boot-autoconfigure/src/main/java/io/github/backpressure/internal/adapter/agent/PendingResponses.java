package io.github.backpressure.internal.adapter.agent;

import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;

/**
 * The responses that a task expects from the JDK's client. Its wait for the first headers
 * is guarded, because no body is asked for until the task has passed the checkpoint.
 * Bodies are held only during that wait, so a task that never waits holds none.
 */
final class PendingResponses {

	private final CompletableFuture<Boolean> headers = new CompletableFuture<>();

	private final GatedTask task;

	private volatile CompletableFuture<Boolean> admitted = CompletableFuture.completedFuture(true);

	PendingResponses(GatedTask task) {
		this.task = task;
	}

	/** Returns whether they are that task's, and none has begun to arrive. */
	boolean areAwaitedBy(GatedTask task) {
		return this.task.equals(task) && !this.headers.isDone();
	}

	void onHeaders() {
		this.headers.complete(true);
	}

	/**
	 * Waits for headers, or for the end of the future that the task means to wait for.
	 * The task's own wait then meets any failure or interrupt.
	 */
	void awaitHeaders(CompletableFuture<?> awaited) {
		this.admitted = new CompletableFuture<>();
		try {
			this.task.beginWait(Wait.REPLY);
			if (arrives(CompletableFuture.anyOf(this.headers, awaited))) {
				this.task.endWait();
			}
			else {
				this.task.abortWait();
			}
		}
		catch (CancellationException ex) {
			// The thread stays interrupted.
		}
		finally {
			this.admitted.complete(true);
		}
	}

	private static boolean arrives(CompletableFuture<?> future) {
		try {
			future.get();
			return true;
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return false;
		}
		catch (ExecutionException | CancellationException ex) {
			return false;
		}
	}

	<T> BodySubscriber<T> hold(BodySubscriber<T> body) {
		return new BodySubscriber<>() {

			@Override
			public CompletionStage<T> getBody() {
				return body.getBody();
			}

			@Override
			public void onSubscribe(Flow.Subscription subscription) {
				body.onSubscribe(new Demand(subscription, PendingResponses.this.admitted));
			}

			@Override
			public void onNext(List<ByteBuffer> buffers) {
				body.onNext(buffers);
			}

			@Override
			public void onError(Throwable failure) {
				body.onError(failure);
			}

			@Override
			public void onComplete() {
				body.onComplete();
			}

		};
	}

	/** Passes demand on once the task is admitted, and blocks no thread until then. */
	record Demand(Flow.Subscription source, CompletableFuture<Boolean> admitted) implements Flow.Subscription {

		@Override
		@SuppressWarnings("FutureReturnValueIgnored") // A request does not throw.
		public void request(long items) {
			this.admitted.thenRun(() -> this.source.request(items));
		}

		@Override
		public void cancel() {
			this.source.cancel();
		}

	}

}
