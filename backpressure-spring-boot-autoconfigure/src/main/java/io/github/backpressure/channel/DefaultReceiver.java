package io.github.backpressure.channel;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.internal.engine.ChannelEntry;
import org.jspecify.annotations.Nullable;

/** A channel whose attempts are made by the threads that pull from it. */
final class DefaultReceiver<T, R extends @Nullable Object> extends DefaultChannel<T, R> implements Receiver<T, R> {

	DefaultReceiver(ChannelContext<T, R> context) {
		super(context);
	}

	@Override
	public boolean receive(Duration timeout, Handler<T, R> handler) throws InterruptedException {
		Objects.requireNonNull(handler, "handler");
		return receiveBatch(1, timeout, (batch) -> {
			Delivery<T, R> delivery = batch.get(0);
			delivery.succeed(handler.handle(delivery.item(), delivery));
		}) > 0;
	}

	@Override
	public int receiveBatch(int max, Duration timeout, BatchHandler<T, R> handler) throws InterruptedException {
		Objects.requireNonNull(handler, "handler");
		if (max < 1) {
			throw new IllegalArgumentException("The size of a batch must be 1 or more, but is " + max);
		}
		long timeoutNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
		long start = System.nanoTime();
		List<DefaultDelivery<T, R>> deliveries = new ArrayList<>();
		boolean pulled = true;
		// All that was pulled may have been stale.
		while (pulled && deliveries.isEmpty()) {
			long left = timeoutNanos - (System.nanoTime() - start);
			pulled = this.context.engine()
				.entries()
				.pull(max, Math.max(0, left), (entries) -> handle(entries, deliveries, handler));
		}
		return deliveries.size();
	}

	@SuppressWarnings("unchecked") // The engine holds only this channel's messages.
	private void handle(List<ChannelEntry<?>> entries, List<DefaultDelivery<T, R>> deliveries,
			BatchHandler<T, R> handler) {
		Throwable failure = null;
		try {
			for (ChannelEntry<?> entry : entries) {
				DefaultDelivery<T, R> delivery = ((Message<T, R>) entry).begin();
				if (delivery.start()) {
					deliveries.add(delivery);
				}
			}
			if (!deliveries.isEmpty()) {
				handler.handle(List.copyOf(deliveries));
			}
		}
		catch (Throwable ex) {
			failure = ex;
		}
		for (DefaultDelivery<T, R> delivery : deliveries) {
			delivery.stop(failure);
		}
		if (failure instanceof InterruptedException) {
			// The thread is the owner's, and so is the request to stop.
			Thread.currentThread().interrupt();
		}
	}

	@Override
	public boolean isFinished() {
		return this.context.engine().entries().isExhausted();
	}

}
