package io.github.backpressure.bench.real;

import java.util.concurrent.CompletableFuture;

/**
 * One call of an asynchronous method.
 *
 * @param type which method
 * @param size the items of a feed, the rows of an export, or the number of an order
 * @param millis how long the server takes to answer
 */
record Job(Type type, int size, int millis) {

	CompletableFuture<?> call(Object bean) {
		return switch (this.type) {
			case FEED -> ((FeedJobs) bean).importFeed(this.size, this.millis);
			case FEED_OWN_CLIENT -> ((FeedJobs) bean).importWithOwnClient(this.size, this.millis);
			case EXPORT -> ((ExportJobs) bean).export(this.size, this.millis);
			case TRANSACTION -> ((TransactionJobs) bean).settle(this.size, this.millis);
			case WEBHOOK -> ((WebhookJobs) bean).deliver(this.size, this.millis);
		};
	}

	enum Type {

		FEED(FeedJobs.class), FEED_OWN_CLIENT(FeedJobs.class), EXPORT(ExportJobs.class),
		TRANSACTION(TransactionJobs.class), WEBHOOK(WebhookJobs.class);

		final Class<?> bean;

		Type(Class<?> bean) {
			this.bean = bean;
		}

	}

}
