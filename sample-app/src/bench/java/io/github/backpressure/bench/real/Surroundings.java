package io.github.backpressure.bench.real;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Work;
import io.github.backpressure.bench.real.jpa.Customers;
import io.github.backpressure.bench.real.llm.ModelServer;
import io.github.backpressure.bench.real.mail.SmtpServer;
import io.github.backpressure.bench.real.s3.Buckets;
import io.github.backpressure.fixtures.PostgresServer;

/**
 * The database, the servers that jobs call, and the users of the measured service. They
 * run in the suite's JVM, and the service says over HTTP when the users start and finish.
 */
final class Surroundings implements AutoCloseable {

	/** The webhook service answers 429 to any more. */
	static final int WEBHOOK_CALLERS = 20;

	private final Semaphore webhookSlots = new Semaphore(WEBHOOK_CALLERS);

	private static final String SCHEMA = """
			create table orders as select id, 'Customer ' || id % 5000 as customer, 'SKU-' || id % 900 as sku,
				'City ' || id % 300 as city, date '2024-01-01' + id % 365 as placed, 1 + id % 9 as quantity,
				(id % 9973) / 100.0 as price, 'open' as status from generate_series(1, 100000) id;
			alter table orders add primary key (id);
			create table totals (name text, total double precision);
			analyze""";

	private final PostgresServer postgres;

	private final Feeds feeds = new Feeds();

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final Buckets buckets = new Buckets();

	private final SmtpServer smtp;

	private final HttpServer server;

	private volatile Optional<Requests> requests = Optional.empty();

	private Surroundings(Options options) throws IOException {
		this.postgres = new PostgresServer(options.postgres());
		this.postgres.execute(SCHEMA);
		this.smtp = new SmtpServer(this.threads);
		// By default a reply waits 40 ms for an ACK, and only 200 connections are kept.
		System.setProperty("sun.net.httpserver.nodelay", "true");
		System.setProperty("sun.net.httpserver.maxIdleConnections", "4096");
		this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
		this.server.setExecutor(this.threads);
		this.server.createContext("/feeds/", (exchange) -> {
			Work.pause(segment(exchange, 3));
			this.feeds.send(exchange, segment(exchange, 2));
		});
		this.server.createContext("/hooks/", this::receiveWebhook);
		this.server.createContext("/completions/", (exchange) -> ModelServer.complete(exchange, segment(exchange, 2)));
		this.server.createContext("/documents/",
				(exchange) -> ModelServer.sendDocument(exchange, segment(exchange, 2)));
		this.server.createContext("/photos/",
				(exchange) -> Buckets.send(exchange, this.buckets.photo(segment(exchange, 2)), segment(exchange, 3)));
		this.server.createContext("/sales/",
				(exchange) -> Buckets.send(exchange, this.buckets.sales(segment(exchange, 2)), segment(exchange, 3)));
		this.server.createContext("/results/", (exchange) -> Buckets.receive(exchange, segment(exchange, 2)));
		this.server.createContext("/requests/start/", (exchange) -> {
			stopRequests();
			this.requests = Optional.of(new Requests(segment(exchange, 3)));
			reply(exchange, "started");
		});
		this.server.createContext("/requests/finish",
				(exchange) -> reply(exchange, this.requests.orElseThrow().finish().toLine()));
		this.server.start();
	}

	static Surroundings open(Options options) {
		try {
			return new Surroundings(options);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Makes the rows and objects that these jobs read, so that no run pays for that. */
	void prepare(List<Job> jobs) {
		if (jobs.stream().anyMatch((job) -> job.type() == Job.Type.CUSTOMER)) {
			this.postgres.execute(Customers.SCHEMA);
		}
		jobs.stream().filter((job) -> job.type() == Job.Type.PHOTO).forEach((job) -> this.buckets.photo(job.size()));
		jobs.stream().filter((job) -> job.type() == Job.Type.SALES).forEach((job) -> this.buckets.sales(job.size()));
	}

	private void receiveWebhook(HttpExchange exchange) throws IOException {
		try (exchange) {
			exchange.getRequestBody().readAllBytes();
			boolean admitted = this.webhookSlots.tryAcquire();
			if (admitted) {
				Work.pause(segment(exchange, 2));
				this.webhookSlots.release();
			}
			exchange.sendResponseHeaders(admitted ? 204 : 429, -1);
		}
	}

	/** Returns the properties that point a service here. */
	List<String> properties() {
		List<String> properties = new ArrayList<>(this.smtp.properties());
		properties.add("spring.datasource.url=" + databaseUrl());
		properties.add("server.url=" + serverUrl());
		return properties;
	}

	String databaseUrl() {
		return this.postgres.url();
	}

	String serverUrl() {
		return "http://127.0.0.1:" + this.server.getAddress().getPort();
	}

	/** Ends the requests to a service, which may have died without saying so. */
	void stopRequests() {
		this.requests.ifPresent(Requests::close);
	}

	@Override
	public void close() {
		stopRequests();
		this.server.stop(0);
		this.smtp.close();
		this.threads.shutdown();
		this.postgres.close();
	}

	private static int segment(HttpExchange exchange, int index) {
		return Integer.parseInt(exchange.getRequestURI().getPath().split("/", -1)[index]);
	}

	private static void reply(HttpExchange exchange, String text) throws IOException {
		exchange.sendResponseHeaders(200, 0);
		try (OutputStream body = exchange.getResponseBody()) {
			body.write(text.getBytes(StandardCharsets.UTF_8));
		}
	}

}
