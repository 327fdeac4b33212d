package io.github.backpressure.bench.real;

import java.util.concurrent.CompletableFuture;

import io.github.backpressure.bench.real.jpa.CustomerJobs;
import io.github.backpressure.bench.real.llm.DocumentJobs;
import io.github.backpressure.bench.real.llm.TicketJobs;
import io.github.backpressure.bench.real.mail.MailJobs;
import io.github.backpressure.bench.real.s3.UploadJobs;

/**
 * One call of an asynchronous method.
 *
 * @param type which method
 * @param size the method's first argument, such as a feed's items or an order's number
 * @param millis how long the server takes to answer
 */
record Job(Type type, int size, int millis) {

	/** The library of Boot's {@code RestClient}, which the jobs of a day share. */
	static final String REST_CLIENT = "rest-client";

	CompletableFuture<?> call(Object bean) {
		return switch (this.type) {
			case FEED -> ((FeedJobs) bean).importFeed(this.size, this.millis);
			case FEED_OWN_CLIENT -> ((FeedJobs) bean).importWithOwnClient(this.size, this.millis);
			case EXPORT -> ((ExportJobs) bean).export(this.size, this.millis);
			case TRANSACTION -> ((TransactionJobs) bean).settle(this.size, this.millis);
			case WEBHOOK -> ((WebhookJobs) bean).deliver(this.size, this.millis);
			case CUSTOMER -> ((CustomerJobs) bean).summarize(this.size);
			case TICKET -> ((TicketJobs) bean).draftReply(this.size, this.millis);
			case DOCUMENT -> ((DocumentJobs) bean).summarize(this.size, this.millis);
			case MAIL -> ((MailJobs) bean).sendInvoice(this.size, this.millis);
			case PHOTO -> ((UploadJobs) bean).resize(this.size, this.millis);
			case SALES -> ((UploadJobs) bean).report(this.size, this.millis);
		};
	}

	enum Type {

		FEED(FeedJobs.class, REST_CLIENT),

		FEED_OWN_CLIENT(FeedJobs.class, REST_CLIENT),

		EXPORT(ExportJobs.class, REST_CLIENT),

		TRANSACTION(TransactionJobs.class, REST_CLIENT),

		WEBHOOK(WebhookJobs.class, REST_CLIENT),

		CUSTOMER(CustomerJobs.class, "jpa"),

		TICKET(TicketJobs.class, "okhttp"),

		DOCUMENT(DocumentJobs.class, "web-client"),

		MAIL(MailJobs.class, "mail"),

		PHOTO(UploadJobs.class, "s3"),

		SALES(UploadJobs.class, "s3");

		final Class<?> bean;

		/** The name under which the build lists the jars that its service needs. */
		final String library;

		Type(Class<?> bean, String library) {
			this.bean = bean;
			this.library = library;
		}

	}

}
